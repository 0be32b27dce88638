import slugify from '@sindresorhus/slugify';
import { LONGEST_NAME } from '../agent/name.ts';
import { isBuildName, shorten } from './names.ts';

const FILLER = new Set(
  `a an the and or of to for in on at by with from into that which it its is are be this these those i me my we us our you
  your please want need would like should can build create make agent each every all any when then`.split(/\s+/),
);

/** The task's first four words that say something. */
export function nameFromTask(task: string): string {
  const words = slugify(task.slice(0, 1000), { decamelize: false })
    .replace(/^[^a-z]+/, '')
    .split('-');
  const telling = words.filter((word) => word.length > 1 && !FILLER.has(word));
  const name = shorten(telling.slice(0, 4).join('-'), LONGEST_NAME).replace(/^[^a-z]+/, '');
  return isBuildName(name) ? name : 'agent';
}
