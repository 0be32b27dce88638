import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { createSecureContext } from 'node:tls';
import { makePrivateFolder } from '../../client/home.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import { waitForLock } from '../../client/os/lock.ts';
import { messageOf, UserError } from '../../domain/errors.ts';

const VALID_MS = 20 * 365 * 24 * 60 * 60 * 1000;

export interface Certificate {
  cert: string;
  key: string;
}

/** The home's own. It is made once and never renewed, because agents elsewhere have pinned it. */
export async function selfSignedCertificate(): Promise<Certificate> {
  const path = join(makePrivateFolder(), 'remote-certificate.json');
  const lock = await waitForLock(`${path}.lock`);
  try {
    const kept = readJson<Certificate>(path);
    if (kept) return kept;
    const { generate } = (await import('selfsigned')).default;
    const names = ['localhost', hostname()].map((value) => ({ type: 2 as const, value }));
    const { cert, private: key } = await generate([{ name: 'commonName', value: 'agentkit' }], {
      keyType: 'ec',
      algorithm: 'sha256',
      notAfterDate: new Date(Date.now() + VALID_MS),
      extensions: [
        { name: 'basicConstraints', cA: false },
        { name: 'extKeyUsage', serverAuth: true },
        { name: 'subjectAltName', altNames: [...names, { type: 7, ip: '127.0.0.1' }] },
      ],
    });
    writeJson(path, { cert, key });
    return { cert, key };
  } finally {
    lock.release();
  }
}

export function readCertificate(certFile: string | undefined, keyFile: string | undefined): Certificate {
  if (!certFile || !keyFile) throw new UserError('--cert and --key go together. Give both, or neither.');
  try {
    const certificate = { cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
    new X509Certificate(certificate.cert);
    createSecureContext(certificate);
    return certificate;
  } catch (error) {
    throw new UserError(
      `Cannot use --cert and --key: ${messageOf(error)}. Give a certificate and its own key as PEM files, without a passphrase.`,
    );
  }
}
