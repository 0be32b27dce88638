import { readFileSync } from 'node:fs';
import { Memory } from '../activities/state/memory.ts';
import { folderWith } from './support/agent-file-folder.js';

const FIRST = '## 2027-01-01 (run a)\nAsk first.\n\n';
const SECOND = '## 2027-01-02 (run b)\nThe café opens at 9.\n';
const memoryOf = (content) => new Memory(folderWith({ 'memory.md': content }));

test.each([
  ['a byte-order mark', (text) => `\ufeff${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['blank lines at both ends', (text) => `\n\n${text}\n\n`],
])('a memory saved with %s reads the same', (_, save) => {
  const memory = memoryOf(save(FIRST + SECOND));
  expect(memory.recall()).toBe((FIRST + SECOND).trim());
  expect(memory.warnings()).toEqual([]);
  expect(memory.page({ limit: 9 })).toMatchObject({
    pinned: '',
    lessons: [{ heading: '2027-01-02 (run b)', text: 'The café opens at 9.' }, { text: 'Ask first.' }],
  });
});

test.each(['latin1', 'utf16le'])('a memory saved as %s gets a warning', (encoding) => {
  expect(memoryOf(Buffer.from(SECOND, encoding)).warnings()).toEqual([expect.stringMatching(/Save it as UTF-8/)]);
});

test.each(['utf8', 'latin1'])("forgetting a lesson keeps the others' bytes, in %s", async (encoding) => {
  const folder = folderWith({ 'memory.md': Buffer.from(FIRST + SECOND, encoding) });
  const memory = new Memory(folder);
  await memory.forget(memory.page({ limit: 9 }).lessons[1].id);
  expect(readFileSync(`${folder}/memory.md`)).toEqual(Buffer.from(SECOND, encoding));
});
