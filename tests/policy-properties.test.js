import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { grep, read, shell, verdictOf, workdir, write } from './support/policy-fixture.js';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });
const joined = (names, separator) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 5 }).map((parts) => parts.join(separator));

const quoted = (line) => `'${line.replaceAll("'", `'\\''`)}'`;
const surroundings = fc.array(
  fc.constantFrom(
    ...[';', '&&', '||', '|', '&', '\n'].map((operator) => (line) => `ls ${operator} ${line}`),
    (line) => `${line} && ls`,
    (line) => `( ${line} )`,
    (line) => `{ ${line}; } 2>&1`,
    (line) => `if ls; then ls; else ${line}; fi`,
    (line) => `while ${line}; do ls; done`,
    (line) => `case a in a) ${line};; esac`,
    (line) => `ls "$( ${line} )"`,
    (line) => `ls <( ${line} )`,
    (line) => `ls \${a:-$( ${line} )}`,
    (line) => `ls <<< $( ${line} )`,
    (line) => `A=$( ${line} ) ls`,
    (line) => `ls # a\n${line}`,
    (line) => `ls <<'E'\na\nE\n${line}`,
    (line) => `sh -c ${quoted(line)}`,
  ),
  { maxLength: 4 },
);
const linesThatTouch = fc
  .tuple(fc.constantFrom('touch x', 't\\ouch x', '"touch" x', 'env touch x', '/bin/touch x'), surroundings)
  .map(([command, wrappers]) => wrappers.reduce((line, wrap) => wrap(line), command));
const paths = joined(
  ['out', 'out', '..', '.', 'away', 'down', 'deep', 'shortcut', 'docs', 'dangling', 'A.md', '~'],
  '/',
);

test('a line with an unlisted command is refused', async () => {
  await check(linesThatTouch, (line) => verdictOf(['Bash(ls:*)'], [], shell(line)).kind === 'refuse');
});

test('a line with a gated command is never allowed', async () => {
  await check(linesThatTouch, (line) => verdictOf(['Bash'], ['Bash(touch:*)'], shell(line)).kind !== 'allow');
});

test('adding an approve rule never turns a question or a refusal into an allow', async () => {
  const scopes = ['', '(./out/**)', '(*.md)', '(~/elsewhere)', '(./*/[[:upper:]]*)'];
  const fileRules = ['Read', 'Grep', 'Edit'].flatMap((tool) => scopes.map((scope) => tool + scope));
  const rule = fc.constantFrom(...fileRules, '*', 'Bash', 'Bash(ls:*)', 'Bash(touch x)');
  const rules = fc.array(rule, { maxLength: 3 });
  const redirect = (file) => shell(`ls > ${file}`);
  const calls = fc.oneof(linesThatTouch.map(shell), ...[read, grep, write, redirect].map((make) => paths.map(make)));

  await check(rules, rules, rule, calls, (allow, approve, added, call) => {
    const isAllowed = (list) => verdictOf(allow, list, call).kind === 'allow';
    return isAllowed(approve) || !isAllowed([...approve, added]);
  });
});

test('no spelling of a path escapes a scope', async () => {
  let compared = 0;
  await check(paths, (tail) => {
    const spelling = `out/${tail}`;
    if (verdictOf(['Edit(./out/**)'], [], write(spelling)).kind !== 'allow') return;
    for (const reading of [`${workdir}/${spelling}`, path.resolve(workdir, spelling)].filter(existsSync)) {
      compared++;
      expect(`${realpathSync.native(reading)}/`.startsWith(`${workdir}/out/`)).toBe(true);
    }
  });
  expect(compared).toBeGreaterThan(50);
});

/** In another letter case or Unicode form, which macOS takes for the same name. */
const respelt = (text) =>
  fc.tuple(fc.array(fc.boolean(), { minLength: text.length }), fc.constantFrom('NFC', 'NFD')).map(([upper, form]) =>
    [...text]
      .map((each, at) => (upper[at] && each !== 'ß' ? each.toUpperCase() : each))
      .join('')
      .normalize(form),
  );
const detours = joined(['.', './', 'out/..', 'shortcut/..', 'out/down/../../..', 'missing/..'], '/');

test.each([
  ['a hidden file', '.agentkit/runs/a', 'refuse'],
  ['the key', '../../.agentmanager/key', 'refuse'],
  ["the agent's definition", 'agent.yaml', 'refuse'],
  ['a gated file', 'docs/résumé-σ.md', 'ask'],
])('no detour, letter case or Unicode form makes %s writable unasked', async (_, file, kind) => {
  const calls = [write, (to) => shell(`ls > ${to}`), (to) => shell(`sh -c 'ls >> "${to}"'`)];
  const property = fc.property(detours, respelt(file), fc.constantFrom(...calls), (detour, name, make) => {
    const verdict = verdictOf(['Bash', 'Edit(/)'], ['Edit(./docs/résumé-*.md)'], make(`${detour}/${name}`));
    expect(verdict.kind).toBe(kind);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a name that a pattern permits is gated by it in every letter case and Unicode form', async () => {
  const pieces = [
    ...[...'aéσ한'].map((letter) => [letter, letter]),
    ...[...'bñß'].map((letter) => ['?', letter]),
    ['[a-c]', 'b'],
    ['[éx]', 'é'],
    ['[!A]', 'a'],
    ['[!A]', 'ß'],
    ['[[:lower:]]', 'k'],
    ['{x,ü}', 'ü'],
    ['*', 'ö.'],
  ];
  const cases = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 })
    .map((chosen) => [0, 1].map((side) => `./docs/x${chosen.map((piece) => piece[side]).join('')}`))
    .chain(([pattern, name]) => respelt(name).map((other) => [`Edit(${pattern})`, name, other]));
  const property = fc.property(cases, ([rule, name, other]) => {
    expect(verdictOf([rule], [], write(name)).kind).toBe('allow');
    expect(verdictOf(['Edit'], [rule], write(other)).kind).toBe('ask');
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test('the rule that a refusal suggests permits the call', async () => {
  const names = joined(['a', ' b', '*', '?', '[', ']', '{', '(', ')', '\\', "'", '"', '!', ','], '');
  await check(
    names,
    fc.constantFrom(read, grep, write, (name) => shell(quoted(`./${name}`))),
    (name, make) => {
      const call = make(`docs/${name}`);
      const rule = verdictOf([], [], call).reason.split('agent.yaml: ')[1];
      expect(verdictOf([rule], [], call)).toEqual({ kind: 'allow' });
    },
  );
});

test.each([
  [`mcp__${'*a'.repeat(200)}b`, { kind: 'mcp', tool: `mcp__${'a'.repeat(50_000)}`, readOnly: true }],
  [`Bash(ls ${'*a'.repeat(200)}b)`, shell(`ls ${'a'.repeat(90_000)}`)],
  [`Read(${'**/a/'.repeat(100)}b)`, read('a/'.repeat(1000))],
  ['Read(*a*a*b)', read(`${'a'.repeat(255)}/`.repeat(10))],
  ['Read(?(a+)+b)', read('a'.repeat(200))],
])('a pattern made to backtrack is answered at once (%#)', (rule, call) => {
  const started = performance.now();
  expect(verdictOf([], [rule], call).kind).toBe('refuse');
  expect(performance.now() - started).toBeLessThan(3000);
});
