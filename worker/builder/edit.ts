import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { stringify } from 'yaml';
import * as z from 'zod';
import { attempt, checkFitsFolder, insist, loadBuilt, readCases } from '../../activities/builder/inspect.ts';
import { INSTRUCTIONS_KEY, isScript } from '../../activities/builder/reach.ts';
import { markSeen, reviewOf } from '../../activities/builder/review.ts';
import { readText } from '../../client/agent/read-text.ts';
import { realPath } from '../../client/agent/real-path.ts';
import { SPEC_NAMES } from '../../client/agent/spec-file.ts';
import { builtFolder } from '../../client/builder/places.ts';
import { isWithin } from '../../client/os/folders.ts';
import { fileNamedBy, parseAgentFile, readAgentKeys } from '../../domain/agent/parse.ts';
import type { ReviewItem } from '../../domain/builder/view.ts';
import { UserError } from '../../domain/errors.ts';
import { parseCases, TESTS_FILE } from '../../domain/suite/cases.ts';

const fileText = z
  .string('give the text of the file')
  .refine((text) => Buffer.byteLength(text) <= 1024 * 1024, 'keep it under 1 MiB');

export const editRequest = z.object({
  yaml: fileText.optional(),
  instructions: fileText.optional(),
  tests: z.preprocess((cases) => (Array.isArray(cases) ? stringify(cases) : cases), fileText.optional()),
});
export type Edits = z.output<typeof editRequest>;

/** Saves all of the owner's edits or, if the agent would not load with them, none. */
export function saveEdits(name: string, edits: Edits): void {
  const folder = builtFolder(name);
  const files = editableFiles(folder, edits.yaml);
  insist(folder, () => check(folder, join(folder, files.yaml), edits));
  if (edits.instructions !== undefined && !files.instructions)
    throw new UserError('agent.yaml names no instructions file in this folder. Add "instructions: instructions.md".');

  const unseen = (): ReviewItem[] | undefined => attempt(folder, () => reviewOf(loadBuilt(folder))?.items ?? []).value;
  const before = unseen();
  const testsLoaded = !existsSync(join(folder, TESTS_FILE)) || !attempt(folder, () => readCases(folder)).problem;
  for (const [file, text] of [
    [files.instructions, edits.instructions],
    [TESTS_FILE, edits.tests],
    [files.yaml, edits.yaml],
  ]) {
    if (file === undefined || text === undefined) continue;
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileAtomic.sync(join(folder, file), text);
  }
  // What the owner has typed needs no review. What the session left unreviewed in the same file still does.
  const wasTyped = (item: ReviewItem): boolean => {
    if (item.key === TESTS_FILE) return edits.tests !== undefined && testsLoaded;
    if (item.key === INSTRUCTIONS_KEY) return edits.instructions !== undefined;
    return edits.yaml !== undefined && !isScript(item);
  };
  const isOwners = (item: ReviewItem): boolean =>
    before !== undefined && wasTyped(item) && !before.some(({ key }) => key === item.key);
  markSeen(name, unseen()?.filter(isOwners) ?? []);
}

/** Paths from the folder. `yaml` stands in for the saved spec. */
export function editableFiles(folder: string, yaml?: string): { yaml: string; instructions?: string } {
  const spec = SPEC_NAMES.find((name) => existsSync(join(folder, name))) ?? 'agent.yaml';
  const written = attempt(folder, () => readAgentKeys(spec, yaml ?? readFileSync(join(folder, spec), 'utf8'))).value;
  const named = written ? fileNamedBy(written.data.instructions) : 'instructions.md';
  const path = named && !/^~|\$\{/.test(named) && attempt(folder, () => realPath(resolve(folder, named))).value;
  return { yaml: spec, instructions: path && isWithin(path, folder) ? relative(folder, path) : undefined };
}

function check(folder: string, file: string, { yaml, instructions, tests }: Edits): void {
  if (tests !== undefined) parseCases(tests, TESTS_FILE);
  if (yaml === undefined) return;
  const { spec } = parseAgentFile(file, yaml, {
    env: process.env,
    isExistingPath: (value) => isAbsolute(value) && existsSync(value),
    readInstructions: (named) =>
      instructions === undefined ? readText(resolve(folder, named)) : { text: instructions },
  });
  checkFitsFolder({ spec, file, folder });
}
