import * as z from 'zod';
import {
  createDocument,
  type ZodOpenApiOperationObject,
  type ZodOpenApiPathsObject,
  type ZodOpenApiResponseObject,
} from 'zod-openapi';
import { VERSION } from '../../domain/version.ts';
import { SIGN_IN_COOKIE } from '../../server/access.ts';
import { items, shapes } from '../../server/openapi/shapes.ts';
import type { Access, Declaration } from '../../server/routes.ts';
import { registeredRoutes } from './registered.ts';

const JSON_TYPE = 'application/json';
const PARAMETER = /:(\w+)/g;

const SECURITY: Record<Access, ZodOpenApiOperationObject['security']> = {
  anyone: [],
  viewer: [{ token: ['owner'] }, { cookie: [] }],
  owner: [{ token: ['owner'] }],
  caller: [{ token: ['owner'] }, { token: ['caller'] }],
  reporter: [{ token: ['reporter'] }],
};

/** The OpenAPI description of an agent's server and the manager. */
export function openApiDocument(): object {
  const paths = otherProtocols();
  const routes = registeredRoutes();
  for (const { method, path, declaration } of routes) {
    if (!declaration) continue;
    const same = routes.filter((other) => other.method === method && other.path === path);
    const tags = [...new Set(same.map(({ server }) => server))];
    const template = path.replace(PARAMETER, '{$1}');
    paths[template] = { ...paths[template], [method]: { tags, ...operation(path, declaration) } };
  }
  return createDocument(
    {
      openapi: '3.1.0',
      info: { title: 'agentkit', version: VERSION, description: 'Tags say which servers have a route. See api.md.' },
      servers: [
        { url: 'http://127.0.0.1:7700', description: "An agent's own server, by default" },
        { url: 'http://127.0.0.1:4717', description: 'The manager, by default' },
      ],
      tags: [
        { name: 'agent', description: "An agent's own server: `agentkit run`" },
        { name: 'manager', description: 'The manager: `agentkit serve`' },
      ],
      paths,
      components: {
        schemas: { ...shapes, ...items },
        securitySchemes: {
          token: { type: 'http', scheme: 'bearer', description: 'From `agentkit token create`. It has one role.' },
          cookie: { type: 'apiKey', in: 'cookie', name: SIGN_IN_COOKIE, description: 'Set by `/api/session`.' },
        },
      },
    },
    {
      override({ zodSchema, jsonSchema, io }) {
        // What stands in for a bad value is no default, and may be the time of day.
        if (zodSchema._zod.def.type === 'catch') delete jsonSchema.default;
        // A key with such a stand-in may also be left out.
        if (io === 'input' && zodSchema instanceof z.ZodObject)
          jsonSchema.required = jsonSchema.required?.filter((key) => !(zodSchema.shape[key] instanceof z.ZodCatch));
        // A later release may add keys to an answer.
        if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      },
    },
  );
}

function operation(path: string, declaration: Declaration & { role: Access }): ZodOpenApiOperationObject {
  const {
    summary,
    role,
    query,
    body,
    file,
    headers = {},
    gives,
    status = 200,
    mediaType,
    otherwise = {},
  } = declaration;
  const params = [...path.matchAll(PARAMETER)].map(([, name]) => [name, z.string()]);
  const header = Object.entries(headers).map(([name, meaning]) => [name, z.string().optional().describe(meaning)]);
  const others = Object.entries(otherwise).map(([code, description]) => [
    code,
    Number(code) < 400 ? { description } : { ...answer('Error'), description },
  ]);
  return {
    summary,
    security: SECURITY[role],
    requestParams: {
      path: z.object(Object.fromEntries(params)),
      ...(query && { query }),
      header: z.object(Object.fromEntries(header)),
    },
    ...(body && { requestBody: { required: !body.safeParse({}).success, content: { [JSON_TYPE]: { schema: body } } } }),
    ...(file && { requestBody: { content: { 'application/octet-stream': {} } } }),
    responses: { [status]: answer(gives, mediaType), ...Object.fromEntries(others), default: answer('Error') },
  };
}

function answer(gives: Declaration['gives'], mediaType = JSON_TYPE): ZodOpenApiResponseObject {
  if (!(gives in shapes)) return { description: gives, content: { [mediaType]: {} } };
  const schema = shapes[gives as keyof typeof shapes];
  return { description: schema.description ?? gives, content: { [mediaType]: { schema } } };
}

/** Their shapes are set by a standard or by the sender, so we have no schema for them. */
function otherProtocols(): ZodOpenApiPathsObject {
  const line = (
    path: string,
    role: Access,
    summary: string,
    gives: Declaration['gives'],
  ): ZodOpenApiOperationObject => ({
    tags: ['agent'],
    ...operation(path, { role, summary, gives }),
  });
  return {
    '/a2a': {
      post: line('', 'caller', 'Call the agent by A2A, if `interfaces.a2a` is on', 'A JSON-RPC answer or stream.'),
    },
    '/.well-known/agent-card.json': { get: line('', 'anyone', 'Discover the agent by A2A', 'Its A2A agent card.') },
    '/{webhook}': {
      post: line(
        ':webhook',
        'anyone',
        "Deliver to a webhook trigger's path, with its own secret",
        '`{accepted: true, id, repeated}`, or `{accepted: false, reason}`.',
      ),
    },
  };
}
