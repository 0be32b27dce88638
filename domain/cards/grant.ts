/** The owner's leave to make calls like one that was approved, until a set time. */
export interface Grant {
  /** The id of the card on which it was given. */
  id: string;
  run: string;
  tool: string;
  /** The approve rules that it lifts. A call that any other rule gates still asks. */
  rules: string[];
  /** Arguments that a call must have. */
  matching: Record<string, unknown>;
  /** Set with `matching`: the only arguments that a call may have, so that none is added to what the owner saw. */
  arguments?: string[];
  until: string;
  by: string;
}
