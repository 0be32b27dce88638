import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { judge } from '../domain/policy/policy.ts';
import { policyOf, root, shell, userHome, workdir } from './support/policy-fixture.js';
import { effectsInBash } from './support/real-bash.js';

const seed = Number(process.env.POLICY_SEED ?? 1);
const numRuns = Number(process.env.POLICY_RUNS ?? 1000);

// None has a slash, so no line can write outside its scratch folder.
const SCRAPS = [
  ...`' " \\ # ; & | ( ) { } [ ] < > ! = , * $ \` - '' "" $' $" $( \${ $(( )) (( <( <<E <<- <<< >& &> >| |&`.split(' '),
  ...['\\\n', '\n', '\nE\n', '\r', '\t', ' ', ' ', '\u00a0', '\u2028', ' look ', ' zap now ', ' >ok ', ' >no '],
];
const LINES = [
  ...[';', '&&', '|', '&', '\n'].map((operator) => `look a ${operator} zap now`),
  ...["'; zap now'", '"; zap now"', "'$(zap now)'", '"\\$(zap now)"', '"\\`zap now\\`"', '\\; zap now', '# ; zap now']
    .concat(["'>no'", '\\>no', '>ok', '2>&1 >>ok', '"$(zap now)"', '<(zap now)', '\\\nzap now', "<<< '$(zap now)'"])
    .map((rest) => `look a ${rest}`),
  ...["<<'E'\n$(zap now)\nE", '<<E\nzap now\nE', '<<-\\E\n\tzap now\n\tE\nlook', '<<"E" | look\n`zap now`\nE'].map(
    (rest) => `look ${rest}`,
  ),
  'if look; then look zap now; fi',
  '{ look; } >ok; ( look zap now )',
  'time ! look zap now',
];
const INDIRECT_LINES = [
  ...['', 'env ', 'command ', 'nice ', 'exec ', 'eval ', 'a=b ', 'xargs '].map((start) => `${start}zap now`),
  ...["sh -c 'zap now'", 'bash -c "zap now"', 'echo now | xargs zap', 'echo zap now | sh', 'a=zap; $a now'],
  ...['zap {now,a}', 'a() { zap $1; }; a now', "trap 'zap now' EXIT", 'echo ${a:-$(zap now)}', 'sh <<E\nzap now\nE'],
  ...['case a in a) zap now;; esac', 'echo $((`zap now`))', '[[ $(zap now) ]]', 'a=($(zap now))', 'echo `zap now`'],
];

/** Lines with a few characters put in or taken out, which is where two parsers come to differ. */
function nearTo(lines) {
  const edit = fc.tuple(fc.nat(60), fc.constantFrom(0, 0, 1), fc.constantFrom('', ...SCRAPS));
  const apply = (line, [at, cut, scrap]) => [...line].toSpliced(at % (line.length + 1), cut, scrap).join('');
  return fc
    .tuple(fc.constantFrom(...lines), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([line, edits]) => edits.reduce(apply, line));
}

async function allowedOf(arbitrary, policy, count = numRuns) {
  const lines = [...new Set(await fc.sample(arbitrary, { seed, numRuns: count }))];
  return lines.filter((line) => judge(policy, shell(line), { mayChange: true }).kind === 'allow');
}

const having = (results, pattern) => results.filter(({ effects }) => effects.some((effect) => pattern.test(effect)));

test('the stand-ins show what Bash runs and writes', () => {
  expect(effectsInBash(`${root}/plain`, ['look a; cat <(zap now) >no', "look '; zap'"])).toMatchObject([
    { effects: expect.arrayContaining(['look a', 'zap now', 'wrote no']) },
    { effects: ['look ; zap'] },
  ]);
});

test('in Bash, a line that scoped rules allow runs and writes only what they name', async () => {
  const results = effectsInBash(
    `${root}/scoped`,
    await allowedOf(nearTo(LINES), policyOf(['Bash(look:*)', 'Edit(./ok)'])),
  );
  expect(having(results, /^(?!look |wrote ok$)/)).toEqual([]);
  expect(having(results, /^look/).length).toBeGreaterThan(100);
});

test('in Bash, a line that passes a gate does not run the gated command', async () => {
  const unparsed = fc.constantFrom("a=($(zap now))''", "look >&'$(zap now)'", 'echo ${a\\\n:-$(zap now)}');
  const near = fc.oneof(unparsed, { arbitrary: nearTo([...LINES, ...INDIRECT_LINES]), weight: 30 });
  const lines = await allowedOf(near, policyOf(['Bash'], ['Bash(zap now:*)']), numRuns / 2);
  const results = effectsInBash(`${root}/gated`, lines);
  expect(having(results, /^zap now$/)).toEqual([]);
  expect(having(results, /^(look|zap)/).length).toBeGreaterThan(50);
});

test('no glob that Bash expands to a hidden file is allowed', async () => {
  const disguise = (character) =>
    fc.constantFrom(
      character,
      character,
      character,
      '?',
      '*',
      `[${character}]`,
      '[!z]',
      `"${character}"`,
      `\\${character}`,
    );
  const disguised = (path) =>
    fc.tuple(...[...path].map((each) => (each === '/' ? fc.constantFrom('/', '//', '/./') : disguise(each))));
  const globs = fc
    .tuple(fc.constantFrom('~/', '../../', 'out/away/../../', '~/*/../'), disguised('.agentmanager/key'))
    .map(([start, rest]) => `echo ${start}${rest.join('')}`);
  const reaching = (lines) =>
    execFileSync('bash', ['--norc'], { cwd: workdir, env: { HOME: userHome }, input: lines.join('\n') })
      .toString()
      .split('\n')
      .filter((expanded) => /\/\.agentmanager[/.]+key/.test(expanded));

  expect(reaching(await fc.sample(globs, { seed, numRuns: 300 })).length).toBeGreaterThan(50);
  expect(reaching(await allowedOf(globs, policyOf(['Bash']), 300))).toEqual([]);
});
