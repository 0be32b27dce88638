import { rmSync } from 'node:fs';
import { writeJson } from '../../client/os/json-file.ts';
import type { Mask } from '../../domain/agent/mask.ts';
import type { Draft } from '../../domain/run/draft.ts';
import type { StepName } from '../../domain/run/events.ts';

const WRITE_EVERY_MS = 80;
/** It may be the first half of a secret, which the mask would not know yet. */
const UNFINISHED_WORD = /(?<![!-~])[!-~]+$/;

/** Keeps the block that the model is writing in one file, where a page in any process can follow it. */
export class DraftWriter {
  private draft: Draft | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly path: string;
  private readonly step: StepName;
  private readonly mask: Mask;

  constructor(path: string, step: StepName, mask: Mask) {
    this.path = path;
    this.step = step;
    this.mask = mask;
  }

  /** `text` is all of the block so far. */
  update(kind: Draft['kind'], text: string): void {
    const goesOn = this.draft?.kind === kind && text.length > this.draft.text.length;
    const t = (goesOn && this.draft?.t) || new Date().toISOString();
    this.draft = { type: 'draft', t, step: this.step, kind, text };
    this.timer ??= setTimeout(() => this.write(), WRITE_EVERY_MS);
  }

  close(): void {
    clearTimeout(this.timer);
    rmSync(this.path, { force: true });
  }

  private write(): void {
    this.timer = undefined;
    const text = this.mask(this.draft?.text ?? '').replace(UNFINISHED_WORD, '');
    try {
      writeJson(this.path, { ...this.draft, text }, { durable: false });
    } catch {
      // A full disk is reported by the run's log, which matters. A preview does not.
    }
  }
}
