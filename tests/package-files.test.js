import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFiles } from '../agentkit-cli/package/node-packages.ts';
import { definitionDigest, shippedFiles, surveyFolder } from '../client/agent/shipped-files.ts';
import { PROJECT, writeFiles } from '../harness/environment.ts';

const SPEC = 'name: desk\ngoal: Help.\n';
const root = realpathSync(mkdtempSync(join(tmpdir(), 'agentkit-')));
afterAll(() => rmSync(root, { recursive: true }));

function folderWith(spec, names, links = {}) {
  const folder = mkdtempSync(join(root, 'agent-'));
  writeFiles(folder, { 'agent.yaml': spec, ...Object.fromEntries(names.map((name) => [name, name])) });
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  return folder;
}

test('ships the definition and what its scripts need, and no secret, state or work', () => {
  const shipped = [
    'instructions.md',
    'lib/token.js',
    'node_modules/a/dist/secrets/index.js',
    'server.js',
    'tests.yaml',
  ];
  const secret = ['.env', '.env.local', 'lib/.npmrc', 'tls.key', 'credentials.json', 'secrets/desk', 'api-token.txt'];
  const other = ['.agentkit/memory.md', '.git/HEAD', 'work/a', 'in/b', 'dist/c', 'agent.log', 'build.json'];
  const folder = folderWith(`${SPEC}triggers: [{ watch: ./in }]`, [
    ...shipped,
    ...secret,
    ...other,
    'o/desk-linux-x64',
  ]);
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  writeFiles(folder, { 'account.json': JSON.stringify({ key }) });

  expect(shippedFiles(folder)).toEqual(['agent.yaml', ...shipped]);
  expect(surveyFolder(folder).withheld.get('account.json')).toBe('it may hold a secret');
});

test('follows a link out of the folder only when the spec names it, and none to a secret or to state', () => {
  writeFiles(root, { 'common.md': 'Be kind.', 'private.md': 'Mine.' });
  const links = {
    'how.md': '../common.md',
    out: '../private.md',
    a: '.env',
    b: '.agentkit/x',
    c: 'lib',
    d: 'd',
    e: '.',
  };
  const folder = folderWith(`${SPEC}instructions: how.md`, ['.env', '.agentkit/x', 'lib/x.js'], links);

  expect(shippedFiles(folder)).toEqual(['agent.yaml', 'how.md', 'lib/x.js']);
  expect(surveyFolder(folder).links.get('c')).toBe('lib');
});

test('an agent that works in its own folder ships only what its spec names', () => {
  const spec = `${SPEC}workdir: .\ntools: { desk: { command: node, args: [tools/desk.js] } }`;
  expect(shippedFiles(folderWith(spec, ['tools/desk.js', 'tools/x', 'notes.md']))).toEqual([
    'agent.yaml',
    'tools/desk.js',
  ]);
});

test("dist/ is shipped only if a tool's script lies there, and then without the executables", () => {
  const spec = `${SPEC}tools: { desk: { command: node, args: [dist/desk.js] } }`;
  const folder = folderWith(spec, ['dist/desk.js', 'dist/lib.js', 'dist/desk-linux-x64']);
  expect(shippedFiles(folder)).toEqual(['agent.yaml', 'dist/desk.js', 'dist/lib.js']);
});

test('a spec that does not load still keeps its workdir back', () => {
  const folder = folderWith('workdir: files\ntriggers: [{ watch: in }]\ngoal: [', ['files/a', 'in/b', 'server.js']);
  expect(shippedFiles(folder)).toEqual(['agent.yaml', 'server.js']);
});

test('the digest follows the definition, and not the work', () => {
  const folder = folderWith(SPEC, ['server.js']);
  const before = definitionDigest(folder);
  writeFiles(folder, { 'work/a': 'a', '.agentkit/memory.md': 'b' });
  expect(definitionDigest(folder)).toBe(before);
  writeFiles(folder, { 'server.js': 'changed' });
  expect(definitionDigest(folder)).not.toBe(before);
});

test('a package that is linked from a workspace is shipped without its secrets, history or state', () => {
  const files = ['index.js', '.env', '.npmrc', '.git/config', '.agentkit/memory.md'].map((name) => `lib/${name}`);
  const folder = folderWith(SPEC, [...files, 'node_modules/other/index.js'], { 'node_modules/lib': '../lib' });
  expect([...packageFiles(folder, ['lib']).keys()]).toEqual(['node_modules/lib/index.js']);
});

test('the build has the licences of its libraries, of Node and of Temporal', () => {
  const text = readFileSync(join(PROJECT, 'dist/licenses.md'), 'utf8');
  for (const name of ['zod', 'tar', '@temporalio/workflow', 'Node.js,', 'The Temporal CLI,']) {
    expect(text).toMatch(new RegExp(`^## ${name} .*\\n\\n[^\\n]+\\n\\n?(?!## )\\S`, 'm'));
  }
});
