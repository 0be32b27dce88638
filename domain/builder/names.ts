import { UserError } from '../errors.ts';

const NAME = /^[a-z][a-z0-9-]{1,40}$/;
export const LONGEST = 41;

export function isBuildName(name: string): boolean {
  return NAME.test(name);
}

export function checkBuildName(name: string): string {
  if (isBuildName(name)) return name;
  throw new UserError('A name is 2 to 41 lower-case letters, digits or hyphens, and starts with a letter.');
}

export function numbered(name: string, count: number): string {
  return count === 1 ? name : `${shorten(name, LONGEST - `-${count}`.length)}-${count}`;
}

export function sessionName(name: string, suffix: string): string {
  return `${shorten(`build-${name}`, LONGEST - suffix.length - 1)}-${suffix}`;
}

export function shorten(name: string, length: number): string {
  return name.slice(0, length).replace(/-+$/, '');
}
