import type { StepName } from './events.ts';

/** The block that the model is writing now. It is never logged: the event that follows it has the whole text. */
export interface Draft {
  type: 'draft';
  /** When the block began. */
  t: string;
  step: StepName;
  kind: 'text' | 'thinking';
  text: string;
}
