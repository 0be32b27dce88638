import { join } from 'node:path';
import { loadAgent } from '../client/agent/load.ts';
import { folderWith, HEAD, load, refusal } from './support/agent-file-folder.js';

const refusalOfFile = (content) => refusal(() => loadAgent(folderWith({ 'agent.yaml': content }), {}));
const DURATION = 'Write a duration above zero in s, m, h or d, such as 30m, 1h30m or 1.5h.';
const TOO_BIG =
  'agent.yaml:1: With its aliases written out, the file may have 20000 values, 1000 in one list or map, 32 levels and 1000 uses of an anchor. Simplify it.';

test('all problems come at once, in the order of the file', () => {
  const yaml = `name: Triage
instructions: missing.md
aprove: [Bash]
tools:
  jira:
    comand: jira-mcp
approve:
  - mcp__jria__close
loop:
  budgetUsd: 0,50
memory: true
memory: false
`;
  expect(refusalOfFile(yaml).split('\n')).toEqual([
    'The agent file has 8 problems:',
    'agent.yaml:1: name: Write 2 to 41 lower-case letters, digits or hyphens, starting with a letter, such as ticket-triage.',
    'agent.yaml:1: goal: This key is missing. Write what the agent must achieve, as text. Put it in quotes if it has ": " in it.',
    'agent.yaml:2: instructions: "missing.md" does not exist. Create the file, or correct its name.',
    'agent.yaml:3: aprove: Unknown key. Did you mean "approve"?',
    'agent.yaml:6: tools.jira.comand: Unknown key. Did you mean "command"?',
    'agent.yaml:8: approve[0]: There is no server "jria" under tools, so this rule would gate nothing. Did you mean "jira"?',
    'agent.yaml:10: loop.budgetUsd: Write an amount in US dollars, such as 0.50, or 0 for no limit.',
    'agent.yaml:12: memory: This key is already on line 11. Merge the two into one.',
  ]);
});

test.each([
  ['Approve: [Bash]', '3: Approve: Unknown key. Did you mean "approve"?'],
  ['aprove:', '3: aprove: Unknown key. Did you mean "approve"?'],
  ['budgetUsd: 1', '3: budgetUsd: Unknown key. Move it under "loop".'],
  ['loop:\n  budget: 1', '4: loop.budget: Unknown key. Did you mean "budgetUsd"?'],
  ['loop:\n  max_steps: 1', '4: loop.max_steps: Unknown key. Did you mean "maxSteps"?'],
  ['loop:\n  x-note: 1', '4: loop.x-note: Unknown key. Remove it, or write one of: plan, check, maxSteps, budgetUsd.'],
  [
    'tools:\n  a:\n    command: x\n    approve: Bash',
    '6: tools.a.approve: Unknown key. Move it to the top level, unindented.',
  ],
  ['interfaces:\n  http:\n    prot: 1', '5: interfaces.http.prot: Unknown key. Did you mean "port"?'],
  ['triggers:\n  - evry: 1h', '4: triggers[0].evry: Unknown key. Did you mean "every"?'],
  [
    'approve: Bash, Edit',
    '3: approve: "Bash, Edit" holds more than one rule. Write each as its own list item, with any scope in brackets.',
  ],
  [
    'approve:\n  - Bash\n  -',
    '5: approve[1]: The value is missing. Write a rule, such as Read or "Bash(git status:*)".',
  ],
  [
    'approve: "mcp__git__*"',
    '3: approve: There is no server "git" under tools, so this rule would gate nothing. Add the server, or remove the rule.',
  ],
  ['approveTimeout: 30', `3: approveTimeout: ${DURATION}`],
  ['approveTimeout: 0m', `3: approveTimeout: ${DURATION}`],
  ['memory: maybe', '3: memory: Write true or false.'],
  ['concurrency: 0', '3: concurrency: Write a whole number from 1 to 100.'],
  ['engine: gpt', '3: engine: Write claude, codex, muse or acp:<name>.'],
  ['loop: false', '3: loop: Write plan, check, maxSteps or budgetUsd under it.'],
  ['loop: {budgetUsd: -1}', '3: loop.budgetUsd: Write an amount in US dollars, such as 0.50, or 0 for no limit.'],
  ['interfaces: {http: 0}', '3: interfaces.http: Write true, false or an address, such as { port: 7700 }.'],
  ['interfaces: {http: {port: 70000}}', '3: interfaces.http.port: Write a whole number from 0 to 65535.'],
  ['report: {url: example.com}', '3: report.url: Write a URL that starts with http:// or https://.'],
  ['triggers:\n  every: 1h', '3: triggers: Write a list, with "- " before each trigger, such as "- every: 10m".'],
  ['triggers:\n  - every: 5s', '4: triggers[0].every: Write an interval of 10s or more.'],
  ['triggers:\n  - every: often', `4: triggers[0].every: ${DURATION}`],
  ['triggers:\n  - every:', '4: triggers[0]: Write one of every, cron, webhook or watch, such as "- every: 10m".'],
  [
    'triggers:\n  - every: 1h\n    watch: in',
    '5: triggers[0].watch: An item holds one trigger. Put "- " before this one to make it its own.',
  ],
  [
    'triggers:\n  - cron: 0 0 9 * * *',
    '4: triggers[0].cron: Write five fields in quotes: minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), such as "0 9 * * 1-5".',
  ],
  ['tools: {agentkit: {command: x}}', "3: tools.agentkit: This id belongs to agentkit's own tools. Choose another."],
  [
    'tools: {a__b: {command: x}}',
    '3: tools.a__b: Write an id of letters, digits and hyphens, with only single underscores between them.',
  ],
  ['tools: {a: {args: [x]}}', '3: tools.a: Add a "command" that starts the server, or the "url" of a remote one.'],
  [
    'tools: {a: {url: "http://localhost", env: {A: b}}}',
    '3: tools.a.env: A remote server takes url and headers. Remove this key, or set another "type".',
  ],
  [
    '---\napprove: Bash',
    '3: A second YAML document starts here. Remove the "---" or "..." line, so that the keys below it count.',
  ],
  [
    'loop:\n\tplan: false',
    '4: plan: This is not valid YAML (Tabs are not allowed as indentation). Indent with spaces, not tabs.',
  ],
  ['loop: {<<: [a]}', '3: loop: Only a map can be merged. Write "<<: *name", with the anchor of a map above.'],
  ['allow: *', '3: allow: This is not valid YAML (Alias cannot be an empty string). Put the value in quotes.'],
  [
    'instructions: *important*',
    '3: instructions: YAML reads a leading * as an alias, and no anchor has this name. Put it in quotes.',
  ],
  ['title: !urgent tickets', '3: title: This is not valid YAML (Unresolved tag: !urgent). Put the value in quotes.'],
])('refuses %j', (yaml, message) => {
  expect(refusal(() => load(yaml))).toBe(`agent.yaml:${message}`);
});

test('each syntax error has its own line and advice', () => {
  expect(refusal(() => load('title: Note: urgent\nenv: { A: ${A} }\n')).split('\n')).toEqual([
    'The agent file has 2 problems:',
    expect.stringMatching(
      /^agent.yaml:3: title: This is not valid YAML .* put quotes around text that has ": " in it.$/,
    ),
    expect.stringMatching(/^agent.yaml:4: env: This is not valid YAML .* put quotes around "\$\{NAME\}".$/),
  ]);
});

test.each([
  [`\`\`\`yaml\n${HEAD}\`\`\`\n`, 'Remove the ``` lines around the file.'],
  [HEAD.replace(' ', '\u00a0'), 'Replace the no-break spaces on this line with plain ones.'],
  [`${HEAD}loop:\n\u00a0\u00a0plan: false`, 'Replace the no-break spaces'],
  [`${HEAD}workdir: “./work”`, 'agent.yaml:3: workdir: Replace the curly quotes with straight ones.'],
  [`${HEAD}instructions: ‘job.md’`, 'Replace the curly quotes'],
  ['{“name”: “triage”, “goal”: “Sort.”}', 'Replace the curly quotes'],
  [`${HEAD}approve:\n  – Bash`, 'Start a list item with a plain hyphen.'],
  ['// Mine\n{"name": "triage", "goal": "Sort."}', 'Remove this comment.'],
  ['{\n  "name": "triage", // Mine\n  "goal": "Sort."\n}', 'Remove this comment.'],
  [`${HEAD}approve: Bash(rm –rf:*)`, 'has a curly quote, a long dash or a no-break space.'],
  [`${HEAD}approve: Bash(git\u00a0push:*)`, 'has a curly quote, a long dash or a no-break space.'],
  [`${HEAD}approve: Bash(git\u200b push:*)`, 'has an invisible character in it.'],
  [`${HEAD}approve: Edit("./my files")`, 'is in quotes. Remove them'],
  [`${HEAD}approve: Edit(.\\out)`, 'Write / between folders.'],
])('a file pasted as %j is told why it fails', (content, advice) => {
  expect(refusalOfFile(content)).toContain(advice);
});

test.each(['', '# nothing\n', '- name: triage', 'hello'])('a file of %j is not an agent', (content) => {
  expect(refusalOfFile(content)).toBe(
    'agent.yaml:1: Write one "key: value" on each line, starting with name and goal.',
  );
});

test('a missing agent points to init', () => {
  const folder = folderWith({});
  const nextStep = 'Give the folder of an agent, or make one with "agentkit init <folder>".';
  expect(() => loadAgent(folder)).toThrow(`There is no agent.yaml in ${folder}. ${nextStep}`);
  expect(refusal(() => loadAgent(join(folder, 'nope')))).toBe(`nope does not exist. ${nextStep}`);
});

test('a misnamed agent file is pointed out', () => {
  expect(() => loadAgent(folderWith({ 'Agent.yaml.txt': HEAD }))).toThrow('Rename Agent.yaml.txt to that.');
});

test('curly quotes are kept in prose, and inside straight ones', () => {
  const { spec } = load(`title: “Desk”\nworkdir: "“a”"\nallow: Bash(echo "a – b")`);
  expect(spec).toMatchObject({ title: '“Desk”', workdir: '“a”', allow: ['Bash(echo "a – b")'] });
});

test.each([
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['UTF-16 without a mark', (text) => Buffer.from(text, 'utf16le')],
  ['Latin-1', (text) => Buffer.from(`# é\n${text}`, 'latin1')],
])('a file in %s is refused', (_, encode) => {
  expect(refusalOfFile(encode(HEAD))).toBe('agent.yaml is not UTF-8. Save it as UTF-8.');
  expect(refusal(() => load('instructions: job.md', {}, { 'job.md': encode('Sort.') }))).toMatch(
    /"job.md" is not UTF-8/,
  );
});

describe('limits', () => {
  test('a file may have 1 MiB', () => {
    expect(load(`# ${'a'.repeat(1_000_000)}`).spec.name).toBe('triage');
    expect(refusalOfFile('#'.repeat(2 ** 20 + 1))).toBe(
      'agent.yaml is over 1 MiB. Move long material to files in the workdir.',
    );
  });

  test('aliases may not multiply without bound, or contain themselves', () => {
    const level = (n) => `x-${n + 1}: &a${n + 1} [${`*a${n},`.repeat(10)}]\n`;
    expect(refusal(() => load(`x-0: &a0 [a]\n${[0, 1, 2, 3, 4, 5, 6, 7].map(level).join('')}`))).toBe(TOO_BIG);
    expect(refusal(() => load('allow: &self [*self]'))).toBe(TOO_BIG);
  });

  test('a list may have 1,000 entries', () => {
    expect(load(`allow: [${'Read,'.repeat(1000)}]`).spec.allow).toHaveLength(1000);
    expect(refusal(() => load(`allow: [${'Read,'.repeat(1001)}]`))).toBe(TOO_BIG);
  });

  test('nesting is bounded', () => {
    const nested = (depth) => `x-deep: ${'['.repeat(depth)}${']'.repeat(depth)}`;
    expect(load(nested(30)).spec.name).toBe('triage');
    expect(refusal(() => load(nested(40)))).toBe(TOO_BIG);
    expect(refusal(() => load(nested(20_000)))).toMatch(/^agent.yaml:3: x-deep: .* Nest the values less deeply.$/);
  });
});
