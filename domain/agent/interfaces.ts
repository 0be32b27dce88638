import * as z from 'zod';
import { blankable, matching, onOrOff, readSwitch, section, wholeNumber } from './fields.ts';

export const DEFAULT_HTTP_PORT = 7700;

const port = (standard: number): z.ZodType<number> =>
  blankable(wholeNumber(0, 65_535).default(standard)).describe('The port to listen on. 0 picks a free one.');
const host = blankable(
  matching(/^(?![^:]*:\d+$)[^\s/]+$/, 'Write a host name or address without a port, such as 127.0.0.1.').default(
    '127.0.0.1',
  ),
).describe('The address to listen on.');

const address = section(
  { port: port(DEFAULT_HTTP_PORT), host },
  'Write true, false or an address, such as { port: 7700 }.',
);
const webhooks = blankable(
  z.strictObject({ port: port(7701), host }, 'Write an address, such as { port: 7701 }.').optional(),
);

// A union would report a bad port as "neither a switch nor an address". So off travels as null.
const http = z
  .preprocess((value) => {
    const isOn = typeof value === 'object' || /\d/.test(String(value)) ? undefined : readSwitch(String(value));
    if (isOn === false) return null;
    return isOn ? {} : (value ?? {});
  }, address.nullable())
  .transform((listener) => listener ?? (false as const))
  .prefault(true);

const enabled = blankable(onOrOff.default(true));

export const interfaces = section(
  {
    http: http.describe('The chat page and the API. false also turns off A2A, and webhooks without their own port.'),
    webhooks: webhooks.describe('A port that serves only webhooks, for a tunnel. Each then needs a secret.'),
    a2a: enabled.describe('Take tasks from other agents over A2A.'),
    acp: enabled.describe('Let editors drive the agent with `agentkit acp`.'),
    mcp: enabled.describe('Offer the agent as an MCP tool with `agentkit mcp`.'),
  },
  'Write http, webhooks, a2a, acp or mcp under it.',
).transform((chosen) => ({ ...chosen, a2a: chosen.a2a && chosen.http !== false }));
