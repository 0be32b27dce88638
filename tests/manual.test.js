import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import GithubSlugger from 'github-slugger';
import { marked } from 'marked';

const ROOT = new URL('..', import.meta.url).pathname;
const PRODUCT = ['domain', 'workflows', 'client', 'activities', 'worker', 'server', 'agentkit-cli'];
const MANUAL = filesIn('docs', '.md');
const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'examples/ticket-triage/README.md', ...MANUAL];

test.each(PAGES)('each relative link in %s leads to a file and a heading that exist', (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page of the manual', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([]);
});

test('each message that troubleshooting quotes stands in the source', () => {
  const source = PRODUCT.flatMap((folder) => filesIn(folder, '.ts'))
    .map((file) => read(file).replace(/\\(['$])/g, '$1'))
    .join('\n');
  const messages = tokensOf('docs/troubleshooting.md', 'table')
    .filter(({ header }) => header[0].text === 'Message')
    .flatMap(({ rows }) => rows.map(([quoted]) => quoted.text.slice(1, -1)));
  const patternOf = (message) => new RegExp(message.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.+'));

  expect(messages.length).toBeGreaterThan(40);
  expect(messages.filter((message) => !patternOf(message).test(source))).toEqual([]);
});

function linksOf(page) {
  return tokensOf(page, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => href.split('#'))
    .map(([path, anchor]) => ({ file: path ? join(dirname(page), path) : page, anchor }));
}

function anchorsOf(page) {
  const slugger = new GithubSlugger();
  return tokensOf(page, 'heading').map(({ text }) => slugger.slug(text));
}

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

function filesIn(folder, ending) {
  return readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));
}

function read(file) {
  return readFileSync(join(ROOT, file), 'utf8');
}
