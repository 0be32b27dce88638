import { resolve } from 'node:path';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { FetchLike, Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { Agent } from '../../client/agent/load.ts';
import { spawnGuarded } from '../../client/os/guarded-process.ts';
import type { Lock } from '../../client/os/lock.ts';
import { isEmbeddedNode, pathWithEmbeddedNode } from '../../client/packaged.ts';
import { causeOf, hasCode, messageOf } from '../../domain/errors.ts';
import { clip } from '../../domain/text.ts';
import { scriptsOf } from '../builder/reach.ts';
import { refuseUnseen } from '../builder/review.ts';
import { baseEnvironment } from '../environment.ts';

const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;

export interface LinkOptions {
  spec: Agent['spec']['tools'][string];
  agent: Agent;
  holding?: Lock;
}

/** The wire to a tool server: a process of ours, or an address. */
export interface Link {
  transport: Transport;
  /** How the server's process ended, if it has. */
  exit(): string | undefined;
  close(): Promise<void>;
}

export function openLink({ spec, agent, holding }: LinkOptions): Link {
  if (spec.type !== 'stdio') {
    const Remote = spec.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    const close = once(() => transport.close());
    const options = {
      requestInit: { headers: spec.headers },
      fetch: fetchNoticingBreaks(close, spec.type === 'sse' ? 'GET' : 'POST'),
    };
    const transport: Transport = new Remote(new URL(spec.url), options);
    return { transport, exit: () => undefined, close };
  }
  // A server that has died is started from its script as it is now.
  refuseUnseen(agent, scriptsOf);
  // A server works in the workdir, where `.` means what its owner expects, but its own script lies in the agent's folder.
  const locate = (word: string): string => {
    const flag = /^--?[\w-]+=/.exec(word)?.[0] ?? '';
    const path = resolve(agent.folder, word.slice(flag.length));
    return spec.cwd === undefined && agent.definitionFiles.includes(path) ? flag + path : word;
  };
  const child = spawnGuarded(
    isEmbeddedNode(spec.command) ? process.execPath : locate(spec.command),
    spec.args.map(locate),
    {
      cwd: spec.cwd === undefined ? agent.workdir : resolve(agent.folder, spec.cwd),
      env: { ...baseEnvironment(), ...pathWithEmbeddedNode(), ...spec.env },
      holding,
    },
  );
  // The SDK's client transport spawns for itself. This one takes any two streams, and speaks the same framing.
  const transport = new StdioServerTransport(child.stdout, child.stdin, { maxBufferSize: MAX_MESSAGE_BYTES });
  let exit: string | undefined;
  void child.exited.then((how) => {
    exit = how;
    return transport.close();
  });
  return { transport, exit: () => exit, close: () => child.stop() };
}

/** The SDK leaves a call waiting when the stream that was to carry its answer breaks. Closing the link fails the call. */
function fetchNoticingBreaks(onBreak: () => Promise<void>, answersComeBy: string): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    const streamed = response.headers.get('content-type')?.startsWith('text/event-stream');
    if (!streamed || !response.body || (init?.method ?? 'GET') !== answersComeBy) return response;
    const [theirs, ours] = response.body.tee();
    ours.pipeTo(new WritableStream()).catch(onBreak);
    return new Response(theirs, response);
  };
}

/** True when the failure shows that the server never acted on the request. */
export function wasNeverSent(error: unknown): boolean {
  if (error instanceof StreamableHTTPError) return error.code !== undefined && error.code >= 400 && error.code < 500;
  return error instanceof Error && hasCode(error.cause, 'ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN');
}

export function explainLinkError(error: unknown): string {
  if (error instanceof StreamableHTTPError) return `HTTP ${error.code}. ${clip(error.message, 500)}`;
  return messageOf(causeOf(error));
}

/** Closing a transport calls back into its owner, which closes the link. */
function once(close: () => Promise<void>): () => Promise<void> {
  let closed = false;
  return async () => {
    if (closed) return;
    closed = true;
    await close();
  };
}
