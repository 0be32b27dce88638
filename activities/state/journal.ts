import type { RunStore } from '../../client/runs/store.ts';
import type { Mask } from '../../domain/agent/mask.ts';
import type { EventOf, RunEvent, RunEventBody } from '../../domain/run/events.ts';
import { wasCancelled } from '../../domain/run/summary.ts';

/** The log of a run that this process is working on: what it holds so far, and the one way to add to it. */
export class Journal {
  readonly events: [EventOf<'start'>, ...RunEvent[]];
  private readonly newEvents: () => RunEvent[];
  private cancelled = false;
  readonly id: string;
  private readonly store: RunStore;
  readonly mask: Mask;
  private readonly onEvent: (event: RunEvent) => void;

  constructor(id: string, store: RunStore, mask: Mask, onEvent: (event: RunEvent) => void) {
    this.id = id;
    this.store = store;
    this.mask = mask;
    this.onEvent = onEvent;
    this.events = [...store.get(id)];
    this.newEvents = store.watchEvents(id);
  }

  /** From the file, as any process may have written the request. */
  wasCancelled(): boolean {
    this.cancelled ||= wasCancelled(this.newEvents());
    return this.cancelled;
  }

  /** For what must be on disk before anything is done on the strength of it. */
  commit(event: RunEventBody): Promise<void> {
    return this.write(event, true);
  }

  /** For progress. It survives `kill -9`, and a power cut once the next commit is through. */
  note(event: RunEventBody): Promise<void> {
    return this.write(event, false);
  }

  private async write(body: RunEventBody, durable: boolean): Promise<void> {
    // The ledger matches calls by their tool's name, so that stays as it is.
    const event = { t: new Date().toISOString(), ...this.mask(body), ...('tool' in body && { tool: body.tool }) };
    const written = this.store.append(this.id, event, { durable });
    this.events.push(event);
    await written;
    this.onEvent(event);
  }
}
