import { AGENT_NAME, LONGEST_NAME } from '../agent/name.ts';
import { UserError } from '../errors.ts';

export function isBuildName(name: string): boolean {
  return AGENT_NAME.test(name);
}

export function checkBuildName(name: string): string {
  if (isBuildName(name)) return name;
  throw new UserError('A name is 2 to 41 lower-case letters, digits or hyphens, and starts with a letter.');
}

export function numbered(name: string, count: number): string {
  return count === 1 ? name : `${shorten(name, LONGEST_NAME - `-${count}`.length)}-${count}`;
}

export function sessionName(name: string, suffix: string): string {
  return `${shorten(`build-${name}`, LONGEST_NAME - suffix.length - 1)}-${suffix}`;
}

export function shorten(name: string, length: number): string {
  return name.slice(0, length).replace(/-+$/, '');
}
