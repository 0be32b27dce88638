import { readFileSync } from 'node:fs';
import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import { openApiDocument } from '../scripts/openapi/document.ts';
import { registeredRoutes } from '../scripts/openapi/registered.ts';
import { askingFor, pending, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const described = JSON.parse(readFileSync(new URL('../docs/openapi.json', import.meta.url), 'utf8'));

test('docs/openapi.json is current (if not, run "node scripts/write-openapi.ts")', () => {
  expect(described).toEqual(JSON.parse(JSON.stringify(openApiDocument())));
});

test('it is valid OpenAPI 3.1', async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(described))).toEqual({ valid: true });
  expect(validator.version).toBe('3.1');
});

test('it has every route of the API that Express holds', () => {
  const routes = registeredRoutes().filter(({ path }) => /^\/(api\/|metrics|a2a)/.test(path));
  const missing = routes.filter(
    ({ server, method, path }) => !described.paths[path.replace(/:(\w+)/g, '{$1}')]?.[method]?.tags.includes(server),
  );
  expect(routes.length).toBeGreaterThan(60);
  expect(missing).toEqual([]);
});

test("a running agent's answers fit their schemas", async () => {
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const agent = t.agent({ memory: false, loop: { plan: false, check: false }, triggers: [{ every: '10h' }] });
  const server = await t.sandbox.serve(agent.folder);
  async function fitting(method, template, status, { id, body } = {}) {
    const answer = await server[method](template.replace('{id}', id), body);
    const { responses } = described.paths[template][method];
    const { schema } = (responses[status] ?? responses.default).content['application/json'];
    ajv.validate({ ...schema, components: described.components }, answer.body);
    expect([template, answer.status, ajv.errors]).toEqual([template, status, null]);
    return answer.body;
  }

  await fitting('post', '/api/runs', 200, { body: { input: 'one' } });
  await fitting('post', '/api/chat', 400, { body: {} });
  t.model.script = askingFor([['mcp__agentkit__emit_owner_card', { type: 'manual_task', title: 'Sign the form' }]]);
  await submit(server, 'two');
  const [{ id }] = await pending(server, agent, 1);
  for (const path of ['/api/health', '/api/runs', '/api/agents', '/api/cards', '/api/cards/{id}'])
    await fitting('get', path, 200, { id });
  for (const status of [200, 409]) await fitting('post', '/api/cards/{id}', status, { id, body: { action: 'done' } });
});
