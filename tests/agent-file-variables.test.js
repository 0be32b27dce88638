import { tmpdir } from 'node:os';
import * as fc from 'fast-check';
import { loadAgent, requireVariables } from '../client/agent/load.ts';
import { createMask } from '../domain/agent/mask.ts';
import { expandVariables } from '../domain/agent/variables.ts';
import { folderWith, load, refusal } from './support/agent-file-folder.js';

const QUICK = { seed: 1, numRuns: 200 };
const EVERY_KEY = `name: \${V}
goal: \${V}
instructions: \${V}.md
engine: \${V}
concurrency: \${V}
tools:
  a: { type: "\${V}", command: "\${V}", args: ["\${V}"] }
  b: { url: "\${V}", headers: { X: "\${V}" } }
allow: \${V}
approve: ["mcp__\${V}__x"]
approveTimeout: \${V}
report: { url: "\${V}" }
triggers: [every: "\${V}", cron: "\${V} * * * *", webhook: "\${V}", watch: "\${V}"]
loop: { plan: "\${V}", maxSteps: "\${V}", budgetUsd: "\${V}" }
memory: \${V}
interfaces: { http: "\${V}" }
`;

describe('variables', () => {
  test('give text, numbers, switches and durations', () => {
    const yaml = 'title: ${A} and ${A}\nmemory: ${OFF}\napproveTimeout: ${N}m\ninterfaces: {http: {port: "${N}"}}';
    expect(load(yaml, { A: '$& ${N}', OFF: 'false', N: '2' }).spec).toMatchObject({
      title: '$& ${N} and $& ${N}',
      memory: false,
      approveTimeout: 120_000,
      interfaces: { http: { port: 2 } },
    });
  });

  test('are replaced once, whatever their value and the text around them', async () => {
    const plain = fc.string().filter((text) => !text.includes('${'));
    const value = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('${V}', '$&', '$1'));
    await fc.assert(
      fc.property(plain, value, plain, (before, V, after) => {
        expect(expandVariables({ '${V}': [`${before}\${V}${after}`] }, { V }).data).toEqual({
          '${V}': [before + V + after],
        });
      }),
      QUICK,
    );
  });

  test('that are unset are listed and cause no other error, in any key', () => {
    const agent = loadAgent(folderWith({ 'agent.yaml': EVERY_KEY }), {});
    expect(agent.unset).toHaveLength(EVERY_KEY.split('${V}').length - 1);
    expect(agent.unset).toContainEqual({ name: 'V', key: 'tools.b.headers.X', line: 8 });
  });

  test('that are unset stop a run, by name', () => {
    const agent = load('model: ${toString}\nenv:\n  - SET\n  - TZ\nx-unused: ${OTHER}', { SET: '' });
    expect(refusal(() => requireVariables(agent)).split('\n')).toEqual([
      'The agent file has 2 problems:',
      'agent.yaml:3: model: ${toString} is not set. Set it where agentkit starts, as with "export toString=…".',
      'agent.yaml:6: env.TZ: ${TZ} is not set. Set it where agentkit starts, as with "export TZ=…".',
    ]);
    expect(() => requireVariables(load('env: [SET]', { SET: '' }))).not.toThrow();
  });

  test.each(['planted', 'planted (\n', 'http://[planted'])('never show the value %j in an error', (V) => {
    const message = refusal(() => loadAgent(folderWith({ 'agent.yaml': EVERY_KEY }), { V }));
    expect(message).toContain('agent.yaml:15: memory: The value of ${V} does not fit. Write true or false.');
    expect(message).not.toContain('planted');
  });

  test('stay unexpanded in a label', () => {
    expect(load('triggers: [webhook: "/in/${P}"]', { P: 'x1' }).spec.triggers).toEqual([
      { kind: 'webhook', path: '/in/x1', label: 'webhook /in/${P}' },
    ]);
  });

  test('reach a command line only as a path that exists', () => {
    const yaml = 'tools: {db: {command: x, args: ["${V}/db"]}}';
    expect(load(yaml, { V: tmpdir() }).spec.tools.db.args).toEqual([`${tmpdir()}/db`]);
    expect(refusal(() => load(yaml, { V: '/no/such/place' }))).toBe(
      'agent.yaml:3: tools.db.args[0]: ${V} would be in a command line, which other users can see. Move it to the tool\'s env, as V: "${V}".',
    );
  });

  test('that are empty cannot switch off a safeguard', () => {
    expect(refusal(() => load('loop:\n  budgetUsd: ${B}', { B: '' }))).toBe(
      'agent.yaml:4: loop.budgetUsd: ${B} is empty, which would turn this off. Give it a value, or remove the key.',
    );
  });

  test('AGENTKIT_REPORT_* win field by field, also over an unset one', () => {
    const env = {
      AGENTKIT_REPORT_URL: 'https://localhost',
      AGENTKIT_REPORT_TOKEN: 'abcdefgh',
      AGENTKIT_REPORT_CERT: '',
    };
    const agent = load('report: {url: "${GONE}", cert: "AB:CD"}', env);
    expect(agent.spec.report).toEqual({ url: 'https://localhost', token: 'abcdefgh', cert: 'AB:CD' });
    expect([agent.unset, agent.secrets]).toEqual([[], { AGENTKIT_REPORT_TOKEN: 'abcdefgh' }]);
    expect(load('', env).spec.report).toEqual({ url: 'https://localhost', token: 'abcdefgh' });
  });
});

describe('secrets', () => {
  const secretsOf = (entry, value) => {
    const name = /\$\{(\w+)\}/.exec(entry)[1];
    return Object.values(load(`tools:\n  a:\n    command: x\n    env:\n      ${entry}`, { [name]: value }).secrets);
  };

  test.each([
    ['A: ${JIRA_TOKEN}', 'plain words'],
    ['A: ${OPENAI_API_KEY}', 'plain words'],
    ['A: ${PGPASSWORD}', '/starts-like-a-path'],
    ['apiKey: ${V}', 'plain words'],
    ['A: Bearer ${V}', 'plain words'],
    ['A: https://localhost/?token=${V}', 'plain words'],
    ['A: postgres://app:${V}@localhost', 'plain words'],
    ['A: ${V}', 'xx_9fK2mQ7vLp3Zr8Tw1Yb6'],
    ['A: ${DATABASE_URL}', 'postgres://app:hunter2@localhost/app'],
    ['A: ${DB}', 'Server=localhost;Password=hunter2'],
    ['A: ${CHAT_URL}', 'https://hooks.example.com/T1/9fK2mQ7vLp3Zr8Tw1Yb6'],
  ])('%s with %j is one', (entry, value) => {
    expect(secretsOf(entry, value)).toEqual([value]);
  });

  test.each([
    ['PROJECT_KEY: ${JIRA_PROJECT_KEY}', 'SUPPORT'],
    ['A: ${AUTH_URL}', 'https://login.example.com/oauth'],
    ['A: ${BASE}', 'https://example.com/wiki'],
    ['A: ${GOOGLE_APPLICATION_CREDENTIALS}', tmpdir()],
    ['A: ${TOKEN_FILE}', '/run/not-there-yet'],
    ['A: ${GIT_AUTHOR}', 'Ada Lovelace'],
    ['A: ${MAX_TOKENS}', '100000'],
    ['A: ${SHEET_ID}', '9fK2mQ7vLp3Zr8Tw1Yb6'],
    ['A: ${V}', 'claude-sonnet-4-5-20250929'],
  ])('%s with %j is not', (entry, value) => {
    expect(secretsOf(entry, value)).toEqual([]);
  });
});

describe('the mask', () => {
  test('replaces secrets at any depth and in keys, the longest first, and leaves its input alone', () => {
    const data = { list: [{ 'abc.def': 'x abc.def-ghi y abcXdef' }], count: 1, none: null };
    expect(createMask({ A: 'abc.def', B: 'abc.def-ghi\n' })(data)).toEqual({
      list: [{ '${A}': 'x ${B} y abcXdef' }],
      count: 1,
      none: null,
    });
    expect(data.list[0]).toHaveProperty(['abc.def']);
  });

  test('hands back the same object when no secret is long enough', () => {
    const data = { pin: '12345' };
    expect(createMask({ PIN: '12345' })(data)).toBe(data);
  });

  test('finds any secret as it is, JSON-escaped and URL-encoded', async () => {
    const secret = fc.string({ unit: fc.constantFrom(...'ab1 "\\/+&=$.*(é\n😀'), minLength: 6 });
    await fc.assert(
      fc.property(
        secret.map((inner) => `s${inner}s`),
        (S) => {
          const forms = [`<${S}>`, JSON.stringify([S]), encodeURIComponent(S), String(new URLSearchParams({ q: S }))];
          expect(createMask({ S })(forms)).toEqual(['<${S}>', '["${S}"]', '${S}', 'q=${S}']);
        },
      ),
      QUICK,
    );
  });

  test('changes nothing in data without the secret', async () => {
    const mask = createMask({ S: 'not-in-any-of-it' });
    await fc.assert(
      fc.property(fc.jsonValue(), (data) => JSON.stringify(mask(data)) === JSON.stringify(data)),
      QUICK,
    );
  });
});
