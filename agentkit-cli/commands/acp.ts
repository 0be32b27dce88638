import { Readable, Writable } from 'node:stream';
import { ndJsonStream } from '@agentclientprotocol/sdk';
import { acpApp } from '../acp/app.ts';
import { serveOnStdio } from '../stdio-agent.ts';

export function acp(reference: string): Promise<void> {
  return serveOnStdio(
    reference,
    'acp',
    (host) => acpApp(host).connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin))).closed,
  );
}
