import { execaNode } from 'execa';
import { PROJECT } from '../harness/environment.ts';

test('the six promises hold while every kind of process is killed, and all sleep past the heartbeat time-out', async () => {
  const { all, exitCode } = await execaNode('chaos/main.ts', ['--seed=short', '--runs=12', '--kills=6'], {
    cwd: PROJECT,
    nodeOptions: [],
    all: true,
    reject: false,
    timeout: 400_000,
  });

  expect(all).toContain('Every promise held.');
  expect(all.match(/^(kills of the .*|freezes) +1$/gm)).toHaveLength(7);
  expect(exitCode).toBe(0);
}, 420_000);
