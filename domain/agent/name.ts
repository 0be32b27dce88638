export const LONGEST_NAME = 41;
export const AGENT_NAME = new RegExp(`^[a-z][a-z0-9-]{1,${LONGEST_NAME - 1}}$`);
