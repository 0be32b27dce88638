import { X509Certificate } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { networkInterfaces } from 'node:os';
import { UserError } from '../../domain/errors.ts';
import { listen } from '../listen.ts';
import { readCertificate, selfSignedCertificate } from './certificate.ts';

export interface RemoteOptions {
  remote?: boolean;
  remoteHost: string;
  remotePort: number;
  cert?: string;
  key?: string;
}

export interface Remote {
  /** Where other devices can reach it now, the likeliest first. A laptop's addresses change. */
  urls(): [string, ...string[]];
  fingerprint: string;
  selfSigned: boolean;
  isCertified(name: string): boolean;
  close(): void;
}

/** Serves the app over HTTPS too, if that was asked for. */
export async function serveRemotely(app: RequestListener, options: RemoteOptions): Promise<Remote | undefined> {
  const isOwn = Boolean(options.cert || options.key);
  if (isOwn && !options.remote) throw new UserError('--cert and --key are for remote access. Add --remote.');
  if (!options.remote) return undefined;
  const tls = isOwn ? readCertificate(options.cert, options.key) : await selfSignedCertificate();
  const certificate = new X509Certificate(tls.cert);
  const { url, close } = await listen(app, { host: options.remoteHost, port: options.remotePort }, tls);

  const names = isOwn
    ? [...(certificate.subjectAltName ?? '').matchAll(/DNS:([\w.-]+)(?=,|$)/g)].map(([, name]) => name)
    : [];
  const onEveryAddress = ['0.0.0.0', '::'].includes(options.remoteHost);
  return {
    urls() {
      const hosts = [...names, ...(onEveryAddress ? ownAddresses() : [new URL(url).hostname])];
      const [first = url, ...rest] = hosts.map((host) => Object.assign(new URL(url), { hostname: host }).origin);
      return [first, ...rest];
    },
    fingerprint: certificate.fingerprint256,
    selfSigned: !isOwn || certificate.verify(certificate.publicKey),
    isCertified: (name) => name !== '' && certificate.checkHost(name) !== undefined,
    close,
  };
}

/** Loopback only if there is no other. */
function ownAddresses(): string[] {
  const outward = Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ family, internal }) => family === 'IPv4' && !internal);
  return outward.length > 0 ? outward.map(({ address }) => address) : ['127.0.0.1'];
}
