import { BUILT_IN_TOOLS, isOffered, mcpToolName, ruleProblem } from '../domain/policy/rule.ts';

test.each([
  ...BUILT_IN_TOOLS,
  ...['*', 'Web*', 'mcp__*', 'mcp__jira', 'mcp__jira__*', 'mcp__my.crm__find user', 'MultiEdit(./out/**)'],
  ...['Bash(git push:*)', 'Bash(git log *)', 'Bash(npm test)', 'Bash(echo ":)")', "Bash(grep 'a|b' *)"],
  ...['Read(~/notes)', 'Read(*.{md,txt})', "Read(./Ann's (old)/**)", 'WebFetch(domain:*.example.com)'],
  ...['LS', 'TodoWrite', 'Task', 'Agent(Explore)', 'Skill(pdf)'],
])('%s is a good rule', (rule) => {
  expect(ruleProblem(rule)).toBeUndefined();
});

const unbalanced = (rule) => [
  rule,
  `The brackets or quotes in "${rule}" are unbalanced. Write Tool or Tool(scope), such as Bash(git log:*).`,
];
const several = (rule) => [
  rule,
  `"${rule}" holds more than one rule. Write each as its own list item, with any scope in brackets.`,
];

test.each([
  ['', 'A rule starts with the name of a tool. Write one such as Read or Bash(git log:*).'],
  ...['Bash(ls', 'Read)', 'Bash(ls))', 'Bash(echo "a)'].map(unbalanced),
  ...['Read, Grep', 'Read Grep', 'Bash(ls) Bash(pwd)', 'mcp__a__b mcp__a__c', 'Edit|Write'].map(several),
  ['bash', 'There is no tool "bash". Write Bash.'],
  ['Wrte(./out)', 'There is no tool "Wrte". Write Write.'],
  [
    'jira_search',
    'There is no tool "jira_search". Write mcp__<server>__<tool>, or one of Read, Grep, Glob, Edit, Write, NotebookEdit, Bash, WebFetch, WebSearch.',
  ],
  ['mcp__jira__', '"mcp__jira__" is incomplete. Write mcp__<server>__<tool>, or mcp__<server>__*.'],
  ['mcp__jira__close(P1)', 'mcp__jira__close takes no scope. Write mcp__jira__close without the brackets.'],
  ['WebSearch(news)', 'WebSearch takes no scope. Write WebSearch without the brackets.'],
  ['Bash()', 'The scope of Bash is empty. Fill it in, or write Bash alone.'],
  [
    'Bash(a && b)',
    '"a && b" is more than one plain command. Write a Bash rule for each command, without redirections.',
  ],
  ['Bash(CI=1 make)', '"CI=1 make" starts by setting a variable. Write the command alone.'],
  ['WebFetch(https://a.test/x)', 'WebFetch is scoped by host name alone. Write WebFetch(domain:a.test).'],
  ['Read(!.env)', 'A scope cannot be negated. List the paths to permit, or put this one on approve.'],
  ['Read(./*/../a)', '"./*/../a" has .. after a wildcard. Write the path without it.'],
  ['Read({a/b,c})', 'The braces in "{a/b,c}" are unbalanced or span a slash. Write a rule for each path.'],
  ['Read(*a*a*a*)', '"*a*a*a*" has more than 3 of * and {} in one name. Write it as several rules.'],
])('the problem with %j says what to write', (rule, problem) => {
  expect(ruleProblem(rule)).toBe(problem);
});

test('tools that the model never gets are told apart from those it does', () => {
  const rules = ['Read', 'MultiEdit', 'mcp__jira', '*', 'TodoWrite', 'Skill(pdf)'];
  expect(rules.filter((rule) => !isOffered(rule))).toEqual(['TodoWrite', 'Skill(pdf)']);
});

test('an MCP tool is named as Claude Code names it', () => {
  expect(mcpToolName('my.crm', 'users/find-one')).toBe('mcp__my_crm__users_find-one');
});
