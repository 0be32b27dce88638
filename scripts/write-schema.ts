import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentJsonSchema } from '../domain/agent/json-schema.ts';

writeFileSync(join(import.meta.dirname, '../agent.schema.json'), `${JSON.stringify(agentJsonSchema(), null, 2)}\n`);
