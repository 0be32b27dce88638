import { createToken, listTokens, type Role, revokeToken } from '../../client/tokens.ts';
import { localTime, print, printTable, stderrLog } from '../output.ts';
import { withOwnName } from '../own-command.ts';
import { requireOwner } from '../owner.ts';

export function create(name: string, { role }: { role: Role }): void {
  requireOwner();
  print(createToken({ name, role }));
  stderrLog().info(`This is the ${role} token "${name}". Keep it now: only its hash is stored.`);
}

export function list(): void {
  const rows = listTokens().map(({ name, role, createdAt }) => [name, role, localTime(createdAt)]);
  if (rows.length > 0) printTable([['NAME', 'ROLE', 'CREATED'], ...rows]);
  else print(withOwnName('There are no tokens. Make one with "agentkit token create <name>".'));
}

export function revoke(name: string): void {
  revokeToken(name);
  print(`Revoked "${name}".`);
}
