import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { askingFor, calling, pending } from './support/agents.js';

const HOMES = join(import.meta.dirname, 'fixtures/homes');

let sandbox;
afterEach(() => sandbox.close());

test.each(readdirSync(HOMES))('the home in %s opens, and its waiting run finishes', async (archive) => {
  sandbox = await Sandbox.create(askingFor([], calling([['Bash', { command: 'mkdir receipt' }]])));
  const { folder, model } = sandbox;
  await execa('tar', ['-xzf', join(HOMES, archive), '-C', folder]);
  const server = await sandbox.serve('saved');
  const runs = async () => (await server.get('/api/runs')).body;
  expect(await runs()).toMatchObject([{ status: 'waiting' }, { status: 'done', input: 'My name is Ada.' }]);

  const [card] = await pending(server, { name: 'saved' }, 1);
  const authorization = `Bearer ${readFileSync(join(folder, 'token'), 'utf8')}`;
  const answer = await server.post(`/api/cards/${card.id}`, { action: 'approve' }, { authorization });
  expect(answer.body.card.decision.by).toBe('saved');

  expect(await until(async () => (await runs()).find(({ id, result }) => id === card.run && result))).toMatchObject({
    status: 'done',
  });
  expect(existsSync(join(folder, 'saved/work/receipt'))).toBe(true);
  // The engine's transcript is not part of a home, so these come from the memory and the run logs.
  expect(model.requests[0].message).toMatch(/The owner likes receipts.*My name is Ada.*Write a receipt/s);
});
