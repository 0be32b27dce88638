import { freePort } from '../harness/free-port.ts';
import { DESK_SERVER, useSandbox } from './support/agents.js';

const t = useSandbox();

/** Each subject's verdict and detail. */
async function doctor(agent, env) {
  const { code, stdout } = await t.sandbox.cli(['doctor', agent.folder, '--json'], { env });
  const findings = stdout.trim().split('\n').map(JSON.parse);
  return {
    code,
    ...Object.fromEntries(findings.map(({ subject, verdict, detail }) => [subject, `${verdict}: ${detail}`])),
  };
}

const saying = (patterns) =>
  Object.fromEntries(Object.entries(patterns).map(([subject, pattern]) => [subject, expect.stringMatching(pattern)]));

test('a sound agent passes, stopped or running, with no model call and nothing left behind', async () => {
  const interfaces = { http: { port: await freePort() }, webhooks: { port: await freePort() } };
  const agent = t.agent({ desk: true, allow: ['Read', 'mcp__desk'], approve: ['mcp__*__send'], interfaces });
  const { code, stdout } = await t.sandbox.cli(['doctor', agent.folder]);
  expect(stdout).toMatch(/^(ok .*\n){11}\nNo check failed\.\n$/);
  expect(stdout).toMatch(/engine +claude, \d+\.\d+\.\d+.*tools\.desk +4 tools.*is free.*temporal version \d/s);
  expect(code).toBe(0);
  expect(t.toolServers()).toEqual([]);

  const server = await t.sandbox.serve(agent.folder);
  const held = /^ok: \d+ is held by this agent/;
  expect(await doctor(agent)).toMatchObject({ code: 0, ...saying({ 'HTTP port': held, 'webhook port': held }) });
  expect(t.model.requests).toEqual([]);
  expect((await server.post('/api/runs')).body.status).toBe('done');

  const rival = t.agent({ interfaces });
  const taken = /^failed: .*another program is using it\. Choose another port/;
  expect(await doctor(rival)).toMatchObject({ code: 1, ...saying({ 'HTTP port': taken, 'webhook port': taken }) });
});

test('every fault is named at once with its fix, and no secret is shown', async () => {
  const agent = t.agent({
    tools: {
      desk: { command: 'node', args: [DESK_SERVER] },
      crashes: {
        command: 'node',
        args: ['-e', 'console.error("bad", process.env.T); process.exit(3)'],
        env: { T: '${API_TOKEN}' },
      },
      unset: { command: 'node', args: [DESK_SERVER], env: { T: '${NOT_SET}' } },
    },
    allow: ['mcp__desk__*', 'mcp__desk__translate', 'mcp__crashes__anything'],
    approve: ['mcp__desk__sned', 'mcp__unset__anything'],
  });
  await t.sandbox.cli(['pause', agent.folder]);
  expect(await doctor(agent, { ANTHROPIC_API_KEY: '', API_TOKEN: 'hush-hush-1234' })).toMatchObject({
    code: 1,
    ...saying({
      variables: /^failed: .*export NOT_SET=/s,
      'sign-in': /^failed: .*not signed in\. Run "claude auth login"/,
      'tools.desk': /^ok/,
      'tools.crashes': /^failed: .*code 3: bad \$\{API_TOKEN\}\nCheck tools\.crashes/,
      'tools.unset': /^skipped/,
      approve: /^failed: mcp__desk__sned matches no tool.*Did you mean mcp__desk__send\?/,
      allow: /^warning: mcp__desk__translate .*one of: mcp__desk__search, /,
      hold: /^failed: .*"agentkit resume"/,
    }),
  });
});

test('a missing engine, a broken definition and each fault of Temporal fail with their fixes', async () => {
  const agent = t.agent();
  expect(await doctor(agent, { AGENTKIT_CLAUDE_BIN: '/nowhere', AGENTKIT_TEMPORAL_BIN: '/bin/false' })).toMatchObject(
    saying({
      engine: /^failed: .*Install Claude Code/,
      'sign-in': /^skipped/,
      'Temporal binary': /^failed: .*Point AGENTKIT_TEMPORAL_BIN/s,
      Temporal: /^skipped/,
    }),
  );
  const broken = t.agent({ aprove: [] });
  await t.temporal();
  expect(await doctor(broken, { AGENTKIT_KEY: 'ab'.repeat(32) })).toMatchObject(
    saying({ definition: /^failed: .*Did you mean "approve"/s, Temporal: /^failed: .*Set AGENTKIT_KEY to/ }),
  );
  expect(await doctor(broken, { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` })).toMatchObject(
    saying({ 'Temporal binary': /^ok: not needed/, Temporal: /^failed: .*Check that it is running/s }),
  );
});
