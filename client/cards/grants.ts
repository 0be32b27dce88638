import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Grant } from '../../domain/cards/grant.ts';
import { NotFoundError } from '../../domain/errors.ts';
import type { ToolUse } from '../../domain/run/ledger.ts';
import { jsonFilesIn, readJson, writeJson } from '../os/json-file.ts';
import { RunStore } from '../runs/store.ts';

/** An agent's grants, one file each. They are read at every gated call, so revoking one takes effect at once. */
export class Grants {
  private readonly folder: string;
  private readonly stateFolder: string;

  constructor(stateFolder: string) {
    this.stateFolder = stateFolder;
    this.folder = join(stateFolder, 'grants');
  }

  add(grant: Grant): void {
    for (const old of this.all()) if (!isLive(old)) rmSync(this.path(old.id), { force: true });
    writeJson(this.path(grant.id), grant);
  }

  list(): Grant[] {
    return this.all().filter(isLive);
  }

  covering({ tool, input }: ToolUse, rules: string[]): Grant | undefined {
    return this.list().find(
      (grant) =>
        grant.tool === tool &&
        rules.every((rule) => grant.rules.includes(rule)) &&
        Object.keys(Object(input)).every((name) => grant.arguments?.includes(name) ?? true) &&
        Object.entries(grant.matching).every(([name, value]) => isDeepStrictEqual(Object(input)[name], value)),
    );
  }

  async revoke(id: string, by: string): Promise<void> {
    const grant = this.list().find((candidate) => candidate.id === id);
    if (!grant) throw new NotFoundError(`There is no grant ${JSON.stringify(id)}. List the grants to see their ids.`);
    rmSync(this.path(id), { force: true });
    const event = { t: new Date().toISOString(), type: 'grant_revoked', grant: id, by } as const;
    await new RunStore(this.stateFolder).append(grant.run, event, { durable: true });
  }

  private all(): Grant[] {
    return jsonFilesIn(this.folder).flatMap((path) => readJson<Grant>(path) ?? []);
  }

  private path(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}

function isLive({ until }: Grant): boolean {
  return Date.parse(until) > Date.now();
}
