import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect as connectPlainly, isIP, type Socket } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { isLoopback } from '../../client/os/loopback.ts';
import type { AgentSpec } from '../../domain/agent/spec.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { oneLine } from '../../domain/text.ts';

const LONGEST_REPLY_BYTES = 4 * 1024 * 1024;

export type Manager = NonNullable<AgentSpec['report']>;

/** The manager was reached, and said no. */
export class RefusedError extends UserError {
  readonly status: number;

  constructor(status: number, reason: unknown) {
    super(`The manager answered ${status}. ${typeof reason === 'string' ? oneLine(reason, 500) : 'Check report.url.'}`);
    this.status = status;
  }
}

/** Posts JSON or bytes, and gives the JSON that comes back. It follows no redirect, and uses no proxy. */
export async function post(manager: Manager, path: string, body: object, signal: AbortSignal): Promise<unknown> {
  const url = new URL(manager.url);
  const socket = await connectTo(manager, signal);
  try {
    const sending = request({
      createConnection: () => socket,
      method: 'POST',
      path: url.pathname.replace(/\/+$/, '') + path,
      headers: {
        host: url.host,
        authorization: `Bearer ${manager.token}`,
        'content-type': Buffer.isBuffer(body) ? 'application/octet-stream' : 'application/json',
      },
      signal,
    });
    // An error after the reply has begun reaches us through the reply.
    sending.on('error', () => {}).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
    const [response] = (await once(sending, 'response')) as [IncomingMessage];
    const reply = await readJson(response);
    const { statusCode = 0 } = response;
    if (statusCode >= 300 || reply === undefined) throw new RefusedError(statusCode, Object(reply).error);
    return reply;
  } finally {
    socket.destroy();
  }
}

/** Why nothing may be sent with these settings. */
export function settingsProblem({ url, token, cert }: Manager): string | undefined {
  const address = new URL(url);
  if (address.protocol === 'http:' && !isLoopback(hostOf(address)))
    return 'Plain http would show the token to the network. Use the https address of "agentkit serve --remote".';
  if (!token) return 'There is no token. Set AGENTKIT_REPORT_TOKEN to a reporter token of the manager.';
  if (cert && !/^[0-9a-f]{64}$/.test(digitsOf(cert)))
    return "The fingerprint is not 64 hexadecimal digits. Copy AGENTKIT_REPORT_CERT from the manager's Agents page.";
  return undefined;
}

/** Resolves once the other end has proved who it is. Until then there is no request that could be sent. */
export async function connectTo(manager: Manager, signal: AbortSignal): Promise<Socket> {
  const problem = settingsProblem(manager);
  if (problem) throw new UserError(problem);
  const url = new URL(manager.url);
  const fingerprint = manager.cert;
  const host = hostOf(url);
  const isSecure = url.protocol === 'https:';
  const address = { host, port: Number(url.port) || (isSecure ? 443 : 80) };
  const secure = isSecure
    ? connectSecurely({ ...address, servername: isIP(host) ? undefined : host, rejectUnauthorized: false })
    : undefined;
  const socket = (secure ?? connectPlainly(address)).on('error', () => {});
  try {
    await once(socket, secure ? 'secureConnect' : 'connect', { signal });
    if (secure && !fingerprint && !secure.authorized) {
      throw new UserError(
        `Its certificate is not trusted (${messageOf(secure.authorizationError)}), so nothing was sent. If it is self-signed, set AGENTKIT_REPORT_CERT to its fingerprint.`,
      );
    }
    if (secure && fingerprint && digitsOf(secure.getPeerCertificate().fingerprint256 ?? '') !== digitsOf(fingerprint)) {
      throw new UserError(
        "Its certificate does not have the fingerprint that is set here, so nothing was sent. Copy AGENTKIT_REPORT_CERT from the manager's Agents page.",
      );
    }
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function readJson(response: IncomingMessage): Promise<unknown> {
  const pieces: Buffer[] = [];
  let bytes = 0;
  for await (const piece of response) {
    bytes += piece.length;
    if (bytes > LONGEST_REPLY_BYTES) throw new UserError('Its reply is over 4 MB. Check report.url.');
    pieces.push(piece);
  }
  try {
    return JSON.parse(Buffer.concat(pieces).toString());
  } catch {
    return undefined;
  }
}

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function digitsOf(fingerprint: string): string {
  return fingerprint.replace(/[:\s]/g, '').toLowerCase();
}
