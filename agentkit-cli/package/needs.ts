import { existsSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve } from 'node:path';
import { type Agent, variablesNamedIn } from '../../client/agent/load.ts';
import { isWithin } from '../../client/os/folders.ts';
import type { AgentPart } from './agent-part.ts';

/** What an executable does not hold, and must find where it runs. */
export function needsOf(agent: Agent, { files, links }: AgentPart): string[] {
  const { spec, folder, file } = agent;
  const variables = variablesNamedIn(file);
  const isShipped = (path: string): boolean =>
    !isAbsolute(path) && Object.keys({ ...files, ...links }).some((shipped) => isWithin(shipped, path));

  const tools = Object.entries(spec.tools).flatMap(([id, tool]) => {
    if (tool.type !== 'stdio') return [];
    const locate = (word: string): string => resolve(folder, tool.cwd ?? '.', word);
    const isMissing = (word: string): boolean => isAbsolute(word) || !isShipped(relative(folder, locate(word)));
    const named = tool.args
      .map((word) => word.replace(/^--?[\w-]+=/, ''))
      .filter((word) => word !== '' && locate(word) !== folder && existsSync(locate(word)));
    const words = [...(tool.command === 'node' ? [] : [tool.command]), ...named];
    return words.filter(isMissing).map((word) => `${word}, for tools.${id}`);
  });
  const outside = [...new Set([agent.workdir, ...agent.watched])].filter((place) => !isWithin(place, folder));

  return [
    `the engine ${spec.engine}, installed and signed in`,
    ...tools,
    ...outside.map((place) => `the folder ${basename(place)}, which ${basename(file)} names outside the agent's own`),
    ...(variables.length > 0 ? [`these variables: ${variables.join(', ')}`] : []),
  ];
}
