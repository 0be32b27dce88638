import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LICENCE } from '../agentkit-cli/package/node-packages.ts';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+(?=\/.*\.[cm]?js$)/;
const IN_EXECUTABLES = { 'node.txt': 'Node.js', 'temporal.txt': 'The Temporal CLI' };

/** Writes the licence of each library that has a file among `inputs`, and of the programs that an executable adds. */
export function buildLicenses(root: string, dist: string, inputs: string[]): void {
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(resolve(root, input))?.[0] ?? []));
  const libraries = [...new Set([...folders].map(describe))].sort();
  const programs = Object.entries(IN_EXECUTABLES).map(
    ([file, name]) => `## ${name}, in an executable\n\n${readFileSync(join(root, 'scripts/licenses', file), 'utf8')}`,
  );
  const heading = '# Licences\n\nThose of the libraries in the pages are in ui/licenses.md.';
  writeFileSync(join(dist, 'licenses.md'), [heading, ...libraries, ...programs].join('\n\n'));
}

function describe(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license = 'not stated' } = JSON.parse(read('package.json'));
  const files = readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile() && LICENCE.test(file.name));
  return [`## ${name} ${version} (${license})`, ...files.map((file) => read(file.name))].join('\n\n');
}
