import { readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { stringify } from 'yaml';
import type { Agent } from '../../client/agent/load.ts';
import { readText } from '../../client/agent/read-text.ts';
import { realPath } from '../../client/agent/real-path.ts';
import type { BuildRecord } from '../../client/builder/record.ts';
import { hashFile } from '../../client/digest.ts';
import { isWithin } from '../../client/os/folders.ts';
import { isLoopback } from '../../client/os/loopback.ts';
import { isMap } from '../../domain/agent/data.ts';
import { isBlank, isOff } from '../../domain/agent/fields.ts';
import { fileNamedBy, readAgentKeys } from '../../domain/agent/parse.ts';
import { expandVariables, hasVariable } from '../../domain/agent/variables.ts';
import type { ReviewItem } from '../../domain/builder/view.ts';
import { namesTool, parseRule } from '../../domain/policy/rule.ts';
import { TESTS_FILE } from '../../domain/suite/cases.ts';
import { reachOfCases } from './case-reach.ts';
import { ANALYSIS_FILE, attempt, readCases } from './inspect.ts';
import { runsPrograms } from './runs-programs.ts';
import { filesWrittenBy } from './written-files.ts';

/** No rule of the policy governs what these do. */
const UNGOVERNED = {
  triggers: 'What starts it while you are away',
  env: "Variables for the agent's engine",
  notify: 'Where word of its cards is sent',
  report: 'A manager that it reports to',
  limits: 'What it may spend and use',
};
const OUTWARD_TOOLS = ['Bash', 'WebFetch', 'WebSearch'];
const FILE_KEY = 'file ';
export const INSTRUCTIONS_KEY = 'instructions file';

/** All in a built agent by which its session could have an effect outside the folder. Variables stay as written. */
export function reachOf(agent: Agent, record: BuildRecord): ReviewItem[] {
  const { data } = readAgentKeys(agent.file, agent.source);
  const servers = Object.entries(isMap(data.tools) ? data.tools : {});
  const item = (key: string, about: string, written: unknown): ReviewItem => ({
    key,
    about,
    text: stringify(written, { lineWidth: 0, aliasDuplicateObjects: false }),
  });
  const { allow, approve, workdir, triggers, instructions } = data;
  const watch = [triggers].flat().flatMap((trigger) => (isMap(trigger) && trigger.watch) || []);
  const variables = expandVariables(data, {}).uses.filter(
    ({ path: [key = ''] }) => key !== 'tools' && !(key in UNGOVERNED),
  );
  const outsideInstructions = agent.definitionFiles.some((path) => !isWithin(path, agent.folder));
  const { http, webhooks } = agent.spec.interfaces;

  return [
    ...servers.map(([id, server]) =>
      agent.spec.tools[id]?.type === 'stdio'
        ? item(`tools.${id}`, 'A program that runs with your account', server)
        : item(`tools.${id}`, 'A server that it connects to', server),
    ),
    ...scriptsOf(agent, record),
    (servers.length > 0 || reachesOutside(agent, [allow, approve].flat())) &&
      item('permissions', 'What it may do, and where', {
        allow: allow ?? [],
        approve: approve ?? [],
        workdir,
        watch: watch.length > 0 ? watch : undefined,
      }),
    ...reachOfCases(agent, attempt(agent.folder, () => readCases(agent.folder)).value ?? []),
    [http, webhooks].some((listener) => listener && !isLoopback(listener.host)) &&
      item('interfaces', 'A port that other machines can reach', data.interfaces),
    outsideInstructions && item('instructions', 'A file outside its folder', instructions),
    agent.spec.engine !== (record.engine ?? 'claude') &&
      item('engine', 'Not the engine that you chose', data.engine ?? 'claude'),
    ...Object.entries(UNGOVERNED).map(
      ([key, about]) => !isBlank(data[key]) && !isOff(data[key]) && item(key, about, data[key]),
    ),
    variables.length > 0 &&
      item(
        'variables',
        'Values that it takes from your environment',
        variables.map(({ name, path }) => `${name} in ${path.join('.')}`),
      ),
    ...(record.started ? definitionOf(agent) : []),
  ].filter((found) => found !== false);
}

/** Starting an agent accepts these as they are. While it is started, any change to them waits for the owner. */
export function definitionOf({ spec, source, instructions }: Agent): ReviewItem[] {
  const about = 'The started agent would follow it from its next run';
  return [
    { key: 'agent file', about, text: source },
    ...(fileNamedBy(spec.instructions) ? [{ key: INSTRUCTIONS_KEY, about, text: instructions }] : []),
  ];
}

export function isScript({ key }: ReviewItem): boolean {
  return key.startsWith(FILE_KEY);
}

function reachesOutside({ spec, folder, workdir, watched }: Agent, writtenRules: unknown[]): boolean {
  // Git runs the commands that its settings name.
  const isOutside = (place: string): boolean =>
    !realPath(place).startsWith(`${folder}/`) || isWithin(realPath(place), join(folder, '.git'));
  const isWide = (text: string): boolean => {
    const rule = parseRule(text);
    return (
      OUTWARD_TOOLS.some((tool) => namesTool(rule, tool)) ||
      /^[/~]|\.\./.test(rule.scope?.replaceAll('\\', '').trim() ?? '')
    );
  };
  return (
    writtenRules.some(hasVariable) ||
    [workdir, ...watched].some(isOutside) ||
    [...spec.allow, ...spec.approve].some(isWide)
  );
}

/** A program can load any file, so this is all that the session wrote beside the definition, named by a tool or not. */
export function scriptsOf(agent: Agent, { session }: BuildRecord): ReviewItem[] {
  if (!runsPrograms(agent)) return [];
  const { spec, folder, file, definitionFiles } = agent;
  const programs = Object.values(spec.tools).filter((server) => server.type === 'stdio');
  const words = programs.flatMap(({ command, args }) => [command, ...args]).join(' ');
  const prose = [ANALYSIS_FILE, TESTS_FILE, 'instructions.md', 'README.md']
    .filter((name) => !words.includes(name))
    .map((name) => join(folder, name));
  const paths = [...definitionFiles, ...(session ? filesWrittenBy(session, folder) : [])];
  return [...new Set(paths)]
    .filter((path) => path !== file && !prose.includes(path) && isWithin(path, folder) && isFile(path))
    .sort()
    .map((path) => ({
      key: FILE_KEY + relative(folder, path),
      about: 'A file that it can run',
      text: contentOf(path),
    }));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function contentOf(path: string): string {
  // As it is on disk: to a shell, a lone CR does not begin a new line.
  if ('text' in readText(path)) return readFileSync(path, 'utf8');
  return `This file is too large to show, or is not text. Its SHA-256 is ${hashFile(path)}.`;
}
