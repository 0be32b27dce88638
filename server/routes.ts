import { type Request, type RequestHandler, type Response, Router } from 'express';
import * as z from 'zod';
import { parse } from '../domain/validate.ts';
import { allow, allowViewer } from './access.ts';
import { jsonBody } from './body.ts';
import type { Shapes } from './openapi/shapes.ts';

const GUARDS = {
  anyone: [],
  viewer: [allowViewer],
  owner: [allow('owner')],
  caller: [allow('owner', 'caller')],
  reporter: [allow('reporter')],
} satisfies Record<string, RequestHandler[]>;

export type Access = keyof typeof GUARDS;
type Method = 'get' | 'post' | 'put' | 'delete';
/** The full stop tells it from a misspelt name of a shape. */
type Sentence = `${string}.`;
type Answer = keyof Shapes | Sentence;

/** Both what a request is held to and what docs/openapi.json says of it. */
export interface Declaration<Query = unknown, Body = unknown, Gives extends Answer = Answer> {
  summary: string;
  role?: Access;
  query?: z.ZodType<Query> & z.ZodObject;
  body?: z.ZodType<Body>;
  /** Reads a body that is a file. */
  file?: RequestHandler;
  headers?: Record<string, Sentence>;
  gives: Gives;
  /** Of `gives`, where it is not 200. */
  status?: number;
  /** Of `gives`, where it is not JSON. */
  mediaType?: string;
  otherwise?: Record<number, Sentence>;
}

type ParamsOf<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamsOf<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export interface Call<Param extends string, Query = unknown, Body = unknown> {
  params: Record<Param, string>;
  query: Query;
  body: Body;
  request: Request;
  response: Response;
}

type Result<Gives> = Gives extends keyof Shapes ? Shapes[Gives] | undefined : unknown;

/** What the handler returns is sent as JSON. One that returns nothing has answered by itself. */
type AddRoute = <Path extends string, Query, Body, Gives extends Answer>(
  path: Path,
  declaration: Declaration<Query, Body, Gives>,
  handle: (call: Call<ParamsOf<Path>, Query, Body>) => NoInfer<Result<Gives> | Promise<Result<Gives>>>,
) => void;

/** The `limit` of every list. */
export const pageSize = z.coerce.number().int().min(1).max(500).default(50);

/** By the handler that Express holds. */
export const declarations = new WeakMap<object, Declaration & { role: Access }>();

/** A router of declared routes, for `usualRole` unless one says otherwise. Paths are whole: mount it at the root. */
export function newRoutes(usualRole: Access): Record<Method, AddRoute> & { router: Router } {
  const router = Router();
  const adder =
    (method: Method): AddRoute =>
    (path, declaration, handle) => {
      const { role = usualRole, query, body, file, status = 200 } = declaration;
      const serve: RequestHandler = async (request, response) => {
        const parsed = { body: body && parse(body, request.body ?? {}), query: query && parse(query, request.query) };
        const call = { ...parsed, params: request.params, request, response };
        const result = await handle(call as Parameters<typeof handle>[0]);
        if (result !== undefined) response.status(status).json(result);
      };
      declarations.set(serve, { ...declaration, role });
      const reader = body ? jsonBody : file;
      router[method](path, [...GUARDS[role], ...(reader ? [reader] : []), serve]);
    };
  return { router, get: adder('get'), post: adder('post'), put: adder('put'), delete: adder('delete') };
}
