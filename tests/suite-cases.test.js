import { parseCases } from '../domain/suite/cases.ts';
import { failedChecks } from '../domain/suite/checks.ts';

const parse = (text) => parseCases(text, 'tests.yaml', ['desk']);

test.each([
  ['a number as its input', '- input: 1.10', { input: '1.10', expect: '' }],
  ['a blank expectation', '- input: a\n  expect:', { expect: '' }],
  ['a list of expectations', '- input: a\n  expect: [b, c]', { expect: 'b\nc' }],
  ['JSON', '[{"input": "a", "expect": "b"}]', { input: 'a', expect: 'b' }],
  ['a long input and no name', `- input: |\n    a\n    ${'b'.repeat(99)}`, { name: `a ${'b'.repeat(77)}…` }],
  ['an empty canned result', '- input: a\n  tools: {Bash: ""}', { tools: { Bash: [{ ok: true, output: '' }] } }],
  ['an empty file to start with', '- input: a\n  files:\n    empty.txt:', { files: { 'empty.txt': '' } }],
])('a case may have %s', (_, text, read) => {
  expect(parse(text)).toMatchObject([read]);
});

test.each([
  ['', /^tests.yaml:1: Write a list of 1 to 200 cases/],
  ['tests:\n  - input: a', /^tests.yaml:1: .* with no key above it/],
  ['- input: a\n'.repeat(201), /^tests.yaml:1: Write a list of 1 to 200 cases/],
  ['- input: a\n- expect: b', /^tests.yaml:2: input: This key is missing/],
  ['- input: a\n  expected: b', /^tests.yaml:2: expected: Unknown key. Did you mean "expect"\?$/],
  ['- input: a\n  expect: It says: no', /^tests.yaml:2: expect: This is not valid YAML.*put quotes/],
  ['- input: {"ticket": 1}', /^tests.yaml:1: input: .*Put it in quotes/],
  ['- input: a\n  expect: b\n  input: c', /^tests.yaml:3: input: This key is already on line 1/],
  [
    '- input: a\n  checks:\n    exists:',
    /^tests.yaml:3: checks.exists: The value is missing. Write one, or remove the key.$/,
  ],
  ['- input: a\n  checks:\n    absent: “out.txt”', /^tests.yaml:3: absent: Replace the curly quotes/],
  ['- input: a\n  files: {/etc/a: b}', /^tests.yaml:2: .*starts from the workdir/],
  ['- input: a\n  answers: {mcp__desk__send: aprove}', /^tests.yaml:2: .*approve, deny or changes/],
  ['- input: a\n  checks:\n    notCalled: Bsh', /^tests.yaml:3: .*Write Bash\.$/],
  ['- input: a\n  checks:\n    notCalled: mcp__dsk__send', /^tests.yaml:3: .*Did you mean "desk"\?$/],
])('a mistake gets its line and the next step (%#)', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('each check that does not hold is named, and a refused call satisfies neither kind', () => {
  const [{ checks }] = parse(`
- input: a
  checks:
    called: [Read, Bash, {tool: mcp__desk__*, with: {number: 7}}, {tool: mcp__desk, with: {number: 8}}]
    notCalled: [Bash, Write]
    exists: [here, gone]
    absent: [here, gone]`);
  const calls = [
    { tool: 'Bash', input: {}, outcome: 'refused', output: 'No rule permits it.' },
    { tool: 'mcp__desk__send', input: { number: 7 }, outcome: 'recorded', output: '' },
  ];
  expect(failedChecks(checks, calls, (path) => path === 'here')).toEqual([
    'Read was not called.',
    'Bash was refused: No rule permits it.',
    'mcp__desk with {"number":"8"} was not called.',
    'Bash was called, and must not be.',
    'gone does not exist.',
    'here exists, and must not.',
  ]);
});
