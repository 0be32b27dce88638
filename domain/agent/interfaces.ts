import * as z from 'zod';
import { blankable, matching, onOrOff, readSwitch, section, wholeNumber } from './fields.ts';

const address = section(
  {
    port: blankable(wholeNumber(0, 65_535).default(7700)).describe('The port to listen on. 0 picks a free one.'),
    host: blankable(
      matching(/^(?![^:]*:\d+$)[^\s/]+$/, 'Write a host name or address without a port, such as 127.0.0.1.').default(
        '127.0.0.1',
      ),
    ).describe('The address to listen on.'),
  },
  'Write true, false or an address, such as { port: 7700 }.',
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
    http: http.describe('The chat page and the API. false also turns off webhooks and A2A.'),
    a2a: enabled.describe('Take tasks from other agents over A2A.'),
    acp: enabled.describe('Let editors drive the agent with `agentkit acp`.'),
    mcp: enabled.describe('Offer the agent as an MCP tool with `agentkit mcp`.'),
  },
  'Write http, a2a, acp or mcp under it.',
).transform((chosen) => ({ ...chosen, a2a: chosen.a2a && chosen.http !== false }));
