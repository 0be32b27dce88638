import type { Filter } from './filter.ts';

interface Common {
  label: string;
  /** The owner's text, which comes first in the input of each run. */
  input?: string;
}

export type Schedule = Common & {
  timezone?: string;
  /** How late a slot may still run, in milliseconds. */
  catchUp?: number;
} & ({ kind: 'every'; ms: number } | { kind: 'cron'; pattern: string });

export type Webhook = Common & { kind: 'webhook'; path: string; secret?: string; filter?: Filter; key?: string };

export type Watch = Common & { kind: 'watch'; folder: string; settle?: number; ignore?: string[] };

export type Trigger = Schedule | Webhook | Watch;
