import {
  allowed,
  asks,
  definition,
  failed,
  hidden,
  needs,
  refused,
  shell,
  verdictOf,
} from './support/policy-fixture.js';

const PUSH = 'Bash(git push:*)';

describe('under scoped rules', () => {
  const programs = ['ls', 'cat', 'cd', 'printf', 'npm run build'].map((program) => `Bash(${program}:*)`);
  const allow = [...programs, 'Bash(git log *)', 'Bash(npm test)', "Bash(find -name '*.md')", 'Read', 'Edit(./out/**)'];
  const verdict = (line) => verdictOf(allow, [PUSH], shell(line));

  test.each([
    ...[
      'ls',
      'git log',
      'git  "log" -3',
      'npm test',
      'npm run build:css',
      "find -name '*.md'",
      'ls * docs/*.md ~/inbox',
    ],
    ...[
      'ls | cat && (ls; ls) || { ls; }',
      'if ls; then ls; fi',
      "ls '$(rm x)' # rm x",
      'cd docs && ls >/dev/null 2>&1',
    ],
    ...['ls > out/a', 'cat < docs/a >> shortcut/b', "cat > out/a <<'E'\n$(rm x)\nE", 'cat <<E\nplain\nE', 'cat <<< a'],
  ])('%j is allowed', (line) => {
    expect(verdict(line)).toEqual(allowed);
  });

  test.each([
    ['ls && touch x', needs('running `touch x`', 'Bash(touch:*)')],
    ['lsof; git tag a', needs('running `lsof` or `git tag a`', 'Bash(lsof:*), Bash(git tag:*)')],
    ['./ls', needs('running `./ls`', 'Bash(./ls:*)')],
    ['"git log"', needs('running `"git log"`', "Bash('git log':*)")],
    ['npm test -u', needs('running `npm test -u`', 'Bash(npm test:*)')],
    ['find -name a -delete -name b.md', needs('running `find -name a -delete -name b.md`', 'Bash(find:*)')],
    ['ls && git push origin', asks(PUSH)],
    ['git push; touch x', needs('running `touch x`', 'Bash(touch:*)')],
    ['ls > a', needs('writing ./a', 'Edit(./a)')],
    ['ls > "~/a"', needs('writing ./~/a', 'Edit(./~/a)')],
    ['cat <> docs/a', needs('writing ./docs/a', 'Edit(./docs/a)')],
    ['{ ls; } &> out/dangling', needs('writing ~/elsewhere/new.txt', 'Edit(~/elsewhere/new.txt)')],
    ['cat < ~/elsewhere/a', needs('reading ~/elsewhere/a', 'Read(~/elsewhere/a)')],
    ['# nothing', refused('The line has no command.')],
  ])('%j is judged by each of its parts', (line, expected) => {
    expect(verdict(line)).toEqual(expected);
  });

  test.each([
    ['ls "$A"', 'the expansion in "$A"'],
    ['ls $(ls)', 'the expansion in $(ls)'],
    ['ls `ls`', 'the expansion in `ls`'],
    ['cat <(ls)', 'the expansion in <(ls)'],
    ['ls {a,b}', 'the expansion in {a,b}'],
    ['ls ~root', 'the expansion in ~root'],
    ['PATH=out ls', 'the assignment to PATH'],
    ['ls {PATH}>/dev/null', 'the assignment to PATH'],
    ['printf -v PATH out', 'printf -v'],
    ['for PATH in out; do ls; done', 'a loop'],
    ['ls() { cat; }; ls', 'a function'],
    ['(( a++ ))', 'shell syntax other than plain commands'],
    ['if ls', "a syntax error (expected 'then')"],
    ['l?', 'a wildcard in the name of a command'],
    ['ls > out/a*', 'a wildcard in a redirection'],
    ["ls >& 'out/$(touch x)'", 'a file after >&'],
    ['cat <<E\n$(ls)\nE', 'an unquoted here-document'],
    ['cd docs && ls > out/a', 'both cd and a redirection to a relative path'],
    ['cd - && ls', 'a change to a folder that it does not name'],
  ])('%j is refused as uncheckable', (line, what) => {
    const advice = 'which cannot be checked against the rules. Write it out literally, as plain commands.';
    expect(verdict(line)).toEqual(refused(`The line has ${what}, ${advice}`));
  });

  test('a broad rule does not carry a command past a narrow gate', () => {
    expect(verdictOf(['Bash(git:*)'], [PUSH], shell('git -C x push'))).toEqual(asks(PUSH));
  });
});

describe('under an unrestricted rule', () => {
  const verdict = (line) => verdictOf(['Bash'], [PUSH], shell(line));

  test.each([
    ...['/usr/bin/git push', 'git -C x push', 'env A=1 git push', 'poetry run git push', 'g"i"t pu\\sh', 'git pu?h'],
    ...['sh -c "git push"', `bash -lc 'sh -c "g\\it push"'`, 'eval "git -C x" push', 'env -S "git push"', 'sh -c "$A"'],
    ...[
      'echo push | xargs git',
      'xargs -I X X',
      'find . -exec {} push \\;',
      'cat a | sh',
      'bash <<E\nls\nE',
      '. <(cat a)',
    ],
    ...['echo $(git push)', 'echo "${a:-`git push`}"', 'cat <<E\n$(git push)\nE', 'f() { git push; }', 'git $A'],
    ...['$A', 'sudo -u ann $A', 'timeout 5 "$A"', '{git,push}', '/usr/bin/gi? x', "$'git' x", 'alias g=git', 'if ls'],
  ])('%j may be the gated command, so it asks', (line) => {
    expect(verdict(line)).toEqual(asks(PUSH));
  });

  test.each([
    ...['git status', 'git commit -m "add push alerts"', 'for a in *; do wc "$a"; done', 'A=1 make > ~/elsewhere/log'],
    ...[
      'ls | xargs wc -l',
      'sh -c "ls -l"',
      'bash build.sh',
      'which bash',
      'find . -exec wc -l {} +',
      'cd a && ls > b',
    ],
  ])('%j is allowed', (line) => {
    expect(verdict(line)).toEqual(allowed);
  });

  test('short options are gated in any order', () => {
    expect(verdictOf(['Bash'], ['Bash(rm -rf:*)'], shell('rm a -f -vr'))).toEqual(asks('Bash(rm -rf:*)'));
  });

  test.each(['ls', '$A', 'if ls', 'ls > ~/elsewhere/a', ''])('on approve it asks for %j', (line) => {
    expect(verdictOf(['Bash(ls:*)'], ['Bash'], shell(line))).toEqual(asks('Bash'));
  });

  test.each(['ls > out/a', 'cd out; ls > a', 'ls > "$A"'])('a gated path gates %j', (line) => {
    expect(verdictOf(['Bash'], ['Write(./out/**)'], shell(line))).toEqual(asks('Write(./out/**)'));
  });

  test('a redirection cannot overwrite the definition', () => {
    expect(verdict('ls > agent.yaml')).toEqual(definition('agent.yaml'));
  });

  test.each([
    ['cat ', '.agentkit/memory.md'],
    ['cat ', 'out/key'],
    ['cat ', '.a*/*'],
    ['cat ', '*/../.agent[k]it'],
    ['cat ', '~/.agentm*/key'],
    ['cat ', '"$HOME"/.agentmanager/key'],
    ['cat ', '/proc/*/environ'],
    ['cat < ', '~/.agentmanager/key'],
    ['grep ', '--file=.agentkit/a'],
    ['cd && cat ', '.agentmanager/key'],
  ])('%s%s is refused as hidden', (start, word) => {
    expect(verdict(start + word)).toEqual(hidden(word));
  });

  test.each([
    ['length', `ls ${'a'.repeat(100_000)}`, 'a shell line may have up to 100000 characters.'],
    ['words', `ls ${'a '.repeat(1000)}`, 'a shell line may have up to 1000 words.'],
    ['nesting', `${'ls $('.repeat(5000)}${')'.repeat(5000)}`, 'a shell line may nest up to 16 levels deep.'],
    ['inner shells', `${'eval '.repeat(9)}ls -l`, 'a shell line may pass through up to 3 inner shells.'],
    ['folders', 'cd a; cd b; cd c; cd d; cd e; cd f', 'the line changes folder too often. Split it up.'],
    ['characters', 'ls \0', 'a shell line may not hold control characters.'],
  ])('a line over the limit on %s is refused', (_, line, why) => {
    expect(verdict(line)).toEqual(failed(why));
  });
});
