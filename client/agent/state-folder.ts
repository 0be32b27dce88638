import { join } from 'node:path';
import { STATE_FOLDER } from '../../domain/policy/places.ts';

export function stateFolderOf(agentFolder: string): string {
  return join(agentFolder, STATE_FOLDER);
}
