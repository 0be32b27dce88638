import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { loadAgent } from '../../client/agent/load.ts';
import { UserError } from '../../domain/errors.ts';

/** Two lines, so a test's own text starts on line 3. */
export const HEAD = 'name: triage\ngoal: Sort tickets.\n';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'agent-file-')));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export function folderWith(files) {
  const folder = mkdtempSync(join(root, 'agent-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function load(yaml, env = {}, files = {}) {
  return loadAgent(folderWith({ 'agent.yaml': HEAD + yaml, ...files }), env);
}

/** The message of the UserError, without the scratch folder's path. */
export function refusal(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return error.message.replaceAll(root, '').replace(/\/agent-\w{6}\//g, '');
  }
  throw new Error('Expected a refusal.');
}
