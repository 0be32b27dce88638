import { changesThings, judge, mayPermit } from '../domain/policy/policy.ts';
import { BUILT_IN_TOOLS } from '../domain/policy/rule.ts';
import {
  allowed,
  asks,
  definition,
  grep,
  hidden,
  needs,
  policyOf,
  read,
  refused,
  shell,
  userHome,
  verdictOf,
  write,
} from './support/policy-fixture.js';

const mcp = (tool, readOnly = false) => ({ kind: 'mcp', tool, readOnly });
const fetchOf = (url) => ({ kind: 'fetch', tool: 'WebFetch', url });
const OUT = ['Edit(./out/**)'];
const SITE = ['WebFetch(domain:a.test)'];
const needsEdit = (path) => needs(`writing ${path}`, `Edit(${path})`);
const needsRead = (path) => needs(`reading ${path}`, `Read(${path})`);
const needsGrep = (path) => needs(`searching ${path}`, `Grep(${path})`);

// biome-ignore format: one behaviour a line
test.each([
  ['an unlisted tool is refused', ['Read'], [], mcp('mcp__a__b'), needs('mcp__a__b', 'mcp__a__b')],
  ['a bare server covers its tools', ['mcp__a'], [], mcp('mcp__a__b'), allowed],
  ['a bare server does not cover a longer name', ['mcp__a'], [], mcp('mcp__ab__c'), needs('mcp__ab__c', 'mcp__ab__c')],
  ['approve beats allow and names every rule', ['mcp__a__b'], ['mcp__a', 'mcp__*__b'], mcp('mcp__a__b'), asks('mcp__a', 'mcp__*__b')],
  ["a rule may use the server's spelling", [], ['mcp__a__b.c'], mcp('mcp__a__b_c'), asks('mcp__a__b.c')],
  ["a rule may use the engine's spelling", ['mcp__a__b_c'], [], mcp('mcp__a__b.c'), allowed],
  ['a tool that we do not offer is refused even if listed', ['Task', '*'], [], { kind: 'other', tool: 'Task' }, refused('Task is not available to this agent.')],
  ['WebSearch goes by its name', ['Web*'], [], { kind: 'web-search', tool: 'WebSearch' }, allowed],

  ['no scope covers the workdir', ['Read'], [], read('docs/.a'), allowed],
  ['no scope covers watched folders', ['Write'], [], write('~/inbox/a'), allowed],
  ['no scope does not cover the machine', ['*'], [], read('../../elsewhere/a'), needsRead('~/elsewhere/a')],
  ['an unscoped approve rule gates what a scope allows', ['Read(~/elsewhere)'], ['Read'], read('~/elsewhere/a'), asks('Read')],
  ['an unscoped approve rule opens nothing outside', [], ['Read'], read('~/elsewhere/a'), needsRead('~/elsewhere/a')],
  ['/x is absolute', [`Read(${userHome}/elsewhere)`], [], read('~/elsewhere/sub/a'), allowed],
  ['//x is absolute', [`Read(/${userHome}/elsewhere/**)`], [], read('~/elsewhere/a'), allowed],
  ['a folder does not cover a longer name', ['Edit(./out)'], [], write('outer'), needsEdit('./outer')],
  ['a pattern without a slash matches at any depth', ['Read(*.{md,txt})'], [], read('docs/.x/.a.md'), allowed],
  ['a pattern with a slash stays at its depth', ['Read(./*.md)'], [], read('docs/a.md'), needsRead('./docs/a.md')],
  ['*/** does not cover the files beside the folders', ['Read(./*/**)'], [], read('a'), needsRead('./a')],
  ['round brackets in a pattern are literal', ['Read(./*/(a+)*)'], [], read('docs/(a+)1'), allowed],
  ['a bare name is gated wherever it lies, in any case', ['Read'], ['Read(.env)'], read('~/inbox/.ENV'), asks('Read(.env)')],
  ['a line break in a name does not slip past a gate', ['Read'], ['Read(*.pem)'], read('docs/\na.pem'), asks('Read(*.pem)')],
  ['a Write rule allows the Edit tool', ['Write(./out/**)'], [], write('out/a', 'Edit'), allowed],
  ['an Edit rule gates every writing tool', ['NotebookEdit'], OUT, write('out/a', 'NotebookEdit'), asks(...OUT)],
  ['MultiEdit means Edit', ['MultiEdit(./out/**)'], [], write('out/a'), allowed],
  ['writing does not give reading', OUT, [], read('out/a'), needsRead('./out/a')],
  ['padding is refused', ['Read'], [], read(' /a'), refused('A path may not start or end with white space.')],

  ['.. does not leave a scope', OUT, [], write('out/../a'), needsEdit('./a')],
  ['a link does not leave a scope', OUT, [], write('out/away/a'), needsEdit('~/elsewhere/sub/a')],
  ['a dangling link does not leave a scope', OUT, [], write('out/dangling'), needsEdit('~/elsewhere/new.txt')],
  ['link/.. is read as the kernel reads it', OUT, [], write('out/away/../a'), needsEdit('~/elsewhere/a')],
  ['link/.. is also read by dropping both names', OUT, [], write('out/down/../../a'), needsEdit('./a')],
  ['a link into a scope is inside it', OUT, [], write('shortcut/a'), allowed],
  ['a scope may be written through a link', ['Edit(./shortcut/**)'], [], write('out/a'), allowed],
  ['a link does not avoid a gate', ['Edit'], OUT, write('shortcut/a'), asks(...OUT)],
  ['a loop of links is refused', OUT, [], write('out/loop'), refused(expect.stringMatching(/could not be checked: .*ELOOP/))],

  ...['~/.agentmanager/key', '~/.AgentManager/key', 'out/key', '.agentkit/memory.md', 'docs/.AGENTKIT/a'].map((path) =>
    [`${path} is hidden from every rule`, ['Read(/**)'], ['Read'], read(path), hidden(path)]),
  ...['agent.yaml', 'Agent.YAML', 'out/definition'].map((path) =>
    [`the definition is not writable as ${path}`, ['Edit'], [], write(path), definition(path)]),
  ['the definition is readable', ['Read'], [], read('agent.yaml'), allowed],

  ['a search may contain a hidden folder', ['Grep'], [], grep('.'), allowed],
  ['a search may not start in a hidden folder', ['Grep'], [], grep('.agentkit'), hidden('.agentkit')],
  ['a listed Grep gets the scope of Read', ['Grep', 'Read(~/elsewhere/**)'], [], grep('~/elsewhere'), allowed],
  ['an unlisted Grep does not', ['Read(./docs/**)'], [], grep('docs'), needsGrep('./docs')],
  ['a search needs its whole folder', ['Grep(./docs/*.md)'], [], grep('docs'), needsGrep('./docs')],
  ['a gated Read gates a search that could reach it', ['Grep'], ['Read(./docs/*.pem)'], grep('.'), asks('Read(./docs/*.pem)')],
  ['a gated Read leaves other searches alone', ['Grep'], ['Read(./docs/*.pem)'], grep('out'), allowed],

  ['a host matches in any spelling', SITE, [], fetchOf('https://A.test.:8443/x'), allowed],
  ['a user name is not the host', SITE, [], fetchOf('https://a.test@b.test/'), needs('fetching from b.test', 'WebFetch(domain:b.test)')],
  ['a domain does not allow its subdomains', SITE, [], fetchOf('https://x.a.test'), needs('fetching from x.a.test', 'WebFetch(domain:x.a.test)')],
  ['a wildcard allows subdomains', ['WebFetch(domain:*.a.test)'], [], fetchOf('https://x.a.test'), allowed],
  ['a domain gates its subdomains', ['WebFetch'], SITE, fetchOf('https://www.a.test'), asks(...SITE)],
  ['only the web can be fetched', ['WebFetch'], [], fetchOf('file:///a'), refused('WebFetch takes only a full http or https address.')],
])('%s', (_, allow, approve, call, verdict) => {
  expect(verdictOf(allow, approve, call)).toEqual(verdict);
});

test('outside the act step, only ungated reading is allowed', () => {
  const policy = policyOf(['Read', 'Bash', 'mcp__a', ...OUT], ['Read(.env)']);
  const calls = [read('a'), mcp('mcp__a__b', true), mcp('mcp__a__c'), shell('ls'), write('a'), read('.env')];
  expect(calls.map(changesThings)).toEqual([false, false, true, true, true, false]);
  expect(calls.map((call) => judge(policy, call, { mayChange: false }))).toEqual([
    allowed,
    allowed,
    refused('mcp__a__c can change things, so only the act step may use it.'),
    refused('Bash can change things, so only the act step may use it.'),
    refused(`Write can change things, so only the act step may use it. ${needsEdit('./a').reason}`),
    refused("This Read call needs the owner's approval, so only the act step may make it."),
  ]);
});

test('the model is offered only tools that a rule could permit', () => {
  const tools = [...BUILT_IN_TOOLS, 'Task', 'mcp__a__b', 'mcp__c__d'];
  const offered = (policy) => tools.filter((tool) => mayPermit(policy, tool));
  expect(offered(policyOf(['Read(./docs)', 'Task', 'mcp__a'], ['Bash(ls)']))).toEqual(['Read', 'Bash', 'mcp__a__b']);
  expect(offered(policyOf(OUT))).toEqual(['Edit', 'Write', 'NotebookEdit']);
  expect(offered(policyOf(['*']))).toEqual(tools.filter((tool) => tool !== 'Task'));
});

test('a bad rule stops the policy from being made', () => {
  expect(() => policyOf([], ['bash'])).toThrow('There is no tool "bash". Write Bash.');
});
