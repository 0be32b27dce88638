import slugify from '@sindresorhus/slugify';
import { UserError } from '../errors.ts';

const NAME = /^[a-z][a-z0-9-]{1,40}$/;
const LONGEST = 41;
const FILLER = new Set(
  `a an the and or of to for in on at by with from into that which it its is are be this these those i me my we us our you
  your please want need would like should can build create make agent each every all any when then`.split(/\s+/),
);

export function isBuildName(name: string): boolean {
  return NAME.test(name);
}

export function checkBuildName(name: string): string {
  if (isBuildName(name)) return name;
  throw new UserError('A name is 2 to 41 lower-case letters, digits or hyphens, and starts with a letter.');
}

/** The task's first four words that say something. */
export function nameFromTask(task: string): string {
  const words = slugify(task.slice(0, 1000), { decamelize: false })
    .replace(/^[^a-z]+/, '')
    .split('-');
  const telling = words.filter((word) => word.length > 1 && !FILLER.has(word));
  const name = shorten(telling.slice(0, 4).join('-'), LONGEST).replace(/^[^a-z]+/, '');
  return isBuildName(name) ? name : 'agent';
}

export function numbered(name: string, count: number): string {
  return count === 1 ? name : `${shorten(name, LONGEST - `-${count}`.length)}-${count}`;
}

export function sessionName(name: string, suffix: string): string {
  return `${shorten(`build-${name}`, LONGEST - suffix.length - 1)}-${suffix}`;
}

function shorten(name: string, length: number): string {
  return name.slice(0, length).replace(/-+$/, '');
}
