import { isMap, keyName, valueAt } from './data.ts';
import { isBlank, isOff } from './fields.ts';
import { type Problem, problemsError } from './problems.ts';
import { ruleProblems, toolIdProblems, variableProblems } from './safeguards.ts';
import { schemaProblems } from './schema-problems.ts';
import { pickSecrets } from './secrets.ts';
import { type AgentSpec, agentSpec } from './spec.ts';
import { labelAsWritten, webhookProblems } from './triggers.ts';
import { type Environment, expandVariables } from './variables.ts';
import { readYamlFile, type YamlFile } from './yaml-file.ts';

export interface UnsetVariable {
  name: string;
  key: string;
  line: number;
}

export interface ParsedAgent {
  spec: AgentSpec;
  instructions: string;
  /** As the spec names it. Undefined for inline instructions. */
  instructionsFile: string | undefined;
  unset: UnsetVariable[];
  secrets: Record<string, string>;
}

/** What parsing needs to know of the world. */
export interface Surroundings {
  env: Environment;
  /** Whether the value is an absolute path at which something exists. */
  isExistingPath(value: string): boolean;
  readInstructions(name: string): { text: string } | { problem: string };
}

/** Throws one UserError with every problem. `file` only labels them. */
export function parseAgentFile(file: string, text: string, world: Surroundings): ParsedAgent {
  const { data: keys, lineOf, problems: fileProblems } = readAgentKeys(file, text);
  const written = withImpliedVariables(keys, world.env);
  const { data, uses } = expandVariables(written, world.env);
  const result = agentSpec.safeParse(data);
  const instructionsFile = fileNamedBy(valueAt(data, ['instructions']));
  const instructions = instructionsFile === undefined ? undefined : world.readInstructions(instructionsFile);

  const problems: Problem[] = [
    ...(result.success
      ? webhookProblems(result.data.triggers, result.data.interfaces.webhooks !== undefined)
      : schemaProblems(result.error.issues, written)),
    ...toolIdProblems(data),
    ...ruleProblems(data, written),
    ...variableProblems(uses, data, world.isExistingPath),
  ];
  if (instructions && 'problem' in instructions) {
    problems.push({
      path: ['instructions'],
      message: `"${String(written.instructions).trim()}" ${instructions.problem}`,
    });
  }
  if (!result.success || problems.length + fileProblems.length > 0) {
    const located = problems.map(({ path, message }) => ({ line: lineOf(path), key: keyName(path), message }));
    throw problemsError(file, [...fileProblems, ...located]);
  }

  const spec = result.data;
  const triggers = spec.triggers.map((trigger, index) =>
    labelAsWritten(trigger, valueAt(written, ['triggers', index])),
  );
  return {
    spec: { ...spec, triggers },
    instructions: instructions && 'text' in instructions ? instructions.text.trim() : spec.instructions,
    instructionsFile,
    unset: uses
      .filter(({ value }) => value === undefined)
      .map(({ name, path }) => ({ name, key: keyName(path), line: lineOf(path) })),
    secrets: pickSecrets(uses, world.isExistingPath),
  };
}

/** The file's keys as they are written, with no variable expanded. */
export function readAgentKeys(file: string, text: string): YamlFile<Record<string, unknown>> {
  const advice = 'Write one "key: value" on each line, starting with name and goal.';
  return readYamlFile(file, text, { fits: isMap, advice });
}

/** Spells `env: [NAME]` and the AGENTKIT_* variables as `${NAME}`, so that they are checked and masked like any other. */
function withImpliedVariables(keys: Record<string, unknown>, env: Environment): Record<string, unknown> {
  const written = Object.fromEntries(
    Object.entries(keys).filter(([key]) => key !== '$schema' && !key.startsWith('x-')),
  );
  if (Array.isArray(written.env) && written.env.every((name) => typeof name === 'string' && /^\w+$/.test(name))) {
    written.env = Object.fromEntries(written.env.map((name) => [name, `\${${name}}`]));
  }
  for (const field of ['url', 'token', 'cert']) {
    const name = `AGENTKIT_REPORT_${field.toUpperCase()}`;
    const report = isBlank(written.report) || isOff(written.report) ? {} : written.report;
    if (env[name] && isMap(report)) written.report = { ...report, [field]: `\${${name}}` };
  }
  // As a list, so that a problem's path leads to the same place in what was written.
  if (isMap(written.notify) && !isOff(written.notify)) written.notify = [written.notify];
  if (env.AGENTKIT_PUBLIC_URL && Array.isArray(written.notify)) {
    written.notify = written.notify.map((item) => (isMap(item) ? { link: '${AGENTKIT_PUBLIC_URL}', ...item } : item));
  }
  return written;
}

export function fileNamedBy(instructions: unknown): string | undefined {
  return typeof instructions === 'string' && /^.+\.(md|txt)$/i.test(instructions.trim())
    ? instructions.trim()
    : undefined;
}
