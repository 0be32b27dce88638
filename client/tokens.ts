import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../domain/errors.ts';
import { digest } from './digest.ts';
import { makePrivateFolder, privateFolder } from './home.ts';
import { jsonFilesIn, readJson, writeJson } from './os/json-file.ts';

export type Role = 'owner' | 'caller' | 'reporter';

export interface Identity {
  name: string;
  role: Role;
}

export interface StoredToken extends Identity {
  createdAt: string;
}

/** Returns the token itself, which is not kept: each file is named by its token's hash. */
export function createToken({ name, role }: Identity): string {
  if (!/^[\w.@-]{1,64}$/.test(name))
    throw new UserError('A token\'s name is 1 to 64 letters, digits, ".", "@", "_" or "-".');
  if (listTokens().some((token) => token.name === name)) {
    throw new UserError(`There is already a token named "${name}". Revoke it first, or choose another name.`);
  }
  const token = `ak_${randomBytes(32).toString('base64url')}`;
  makePrivateFolder();
  const stored: StoredToken = { name, role, createdAt: new Date().toISOString() };
  writeJson(pathOf(viewKeyOf(token)), stored);
  return token;
}

export function listTokens(): StoredToken[] {
  return jsonFilesIn(folder())
    .flatMap((path) => readJson<StoredToken>(path) ?? [])
    .sort((a, b) => a.createdAt.localeCompare(b.createdAt));
}

export function revokeToken(name: string): void {
  const matching = jsonFilesIn(folder()).filter((path) => readJson<StoredToken>(path)?.name === name);
  if (matching.length === 0) throw new UserError(`There is no token named "${name}". See "agentkit token list".`);
  for (const path of matching) rmSync(path);
}

/** Reads the disk each time, so that a revoked token stops working at once. */
export function identify(token: string): Identity | undefined {
  return identifyViewer(viewKeyOf(token));
}

/** Says whose token it is, but cannot be turned back into that token. */
export function viewKeyOf(token: string): string {
  return digest(token);
}

export function identifyViewer(viewKey: string): Identity | undefined {
  const supplied = process.env.AGENTKIT_TOKEN;
  if (supplied && digest(viewKey) === digest(viewKeyOf(supplied))) return { name: 'AGENTKIT_TOKEN', role: 'owner' };
  return readJson<StoredToken>(pathOf(viewKey));
}

function folder(): string {
  return join(privateFolder(), 'tokens');
}

function pathOf(viewKey: string): string {
  return join(folder(), `${digest(viewKey)}.json`);
}
