import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { messageOf } from '../../../domain/errors.ts';
import { locate } from '../../../domain/policy/places.ts';
import type { Call } from '../../../domain/policy/types.ts';
import type { CallResult } from '../../../domain/run/events.ts';
import { describeCall } from '../describe-call.ts';
import type { BuiltIn, Setting } from './built-in.ts';
import { SERVED_BUILT_INS } from './index.ts';

export interface BuiltInCall {
  call: Call;
  inputSchema: object;
  /** Undefined if the signal cut it off, so that nobody knows how far it got. */
  make(signal: AbortSignal): Promise<CallResult | undefined>;
}

/** The built-in tools that we run for an engine whose own are switched off. */
export class BuiltInServer {
  private writing: Promise<unknown> = Promise.resolve();
  private readonly offered: string[];
  private readonly setting: () => Omit<Setting, 'target' | 'signal'>;

  constructor(offered: string[], setting: () => Omit<Setting, 'target' | 'signal'>) {
    this.offered = offered;
    this.setting = setting;
  }

  tools(): Tool[] {
    const { workdir } = this.setting().places;
    return [...SERVED_BUILT_INS]
      .filter(([name]) => this.offered.includes(name))
      .map(([name, tool]) => ({
        name,
        description: `${tool.description} The working folder is ${workdir}.`,
        inputSchema: schemaOf(tool),
        annotations: { readOnlyHint: tool.readOnly },
      }));
  }

  /** Undefined for a tool that is not one of these. */
  prepare(name: string, args: unknown): BuiltInCall | undefined {
    const tool = this.offered.includes(name) ? SERVED_BUILT_INS.get(name) : undefined;
    if (!tool) return undefined;
    const setting = this.setting();
    const { places } = setting;
    const call = describeCall(name, args, places.workdir);
    const make = async (signal: AbortSignal): Promise<CallResult | undefined> => {
      try {
        const input = tool.input.safeParse(args);
        if (!input.success) return { ok: false, output: z.prettifyError(input.error) };
        const [target = ''] = locate(places, 'path' in call ? call.path : '.').targets;
        return { ok: true, output: await tool.run(input.data, { ...setting, target, signal }) };
      } catch (error) {
        return signal.aborted ? undefined : { ok: false, output: messageOf(error) };
      }
    };
    // One write at a time, or two edits of one file would both start from its old text.
    const inTurn = (signal: AbortSignal): Promise<CallResult | undefined> => {
      const made = this.writing.then(() => make(signal));
      this.writing = made;
      return made;
    };
    return { call, inputSchema: schemaOf(tool), make: call.kind === 'write' ? inTurn : make };
  }
}

function schemaOf({ input }: BuiltIn): Tool['inputSchema'] {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { io: 'input' });
  return schema as Tool['inputSchema'];
}
