// The desk's tools, as an MCP server on stdio.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
import { listTickets, readTicket, searchHelp, updateTicket } from './desk.js';

const server = new McpServer({ name: 'desk', version: '1.0.0' });
const number = z.int().describe("The ticket's number");
const text = z.string().min(1).max(4000).describe('The whole reply, as plain text');

// agentkit lets a read-only tool run in every step, and repeats it freely after a crash. Any other runs only in act.
const readOnly = { readOnlyHint: true };

server.registerTool(
  'list_tickets',
  { description: 'Lists every ticket, with its label and team if it has them.', annotations: readOnly },
  () => answer(listTickets()),
);

server.registerTool(
  'read_ticket',
  {
    description: 'Gives a ticket in full, with its draft and replies.',
    inputSchema: { number },
    annotations: readOnly,
  },
  (call) => answer(readTicket(call.number)),
);

server.registerTool(
  'search_help',
  {
    description: 'Finds help articles, best match first.',
    inputSchema: { query: z.string().describe('A few English keywords') },
    annotations: readOnly,
  },
  (call) => answer(searchHelp(call.query)),
);

server.registerTool(
  'route_ticket',
  {
    description: "Sets a ticket's label and hands it to a team.",
    inputSchema: {
      number,
      label: z.enum(['security', 'billing', 'bug', 'question']),
      team: z.enum(['security', 'billing', 'engineering', 'support']),
    },
    annotations: { idempotentHint: true },
  },
  ({ number, label, team }) => {
    updateTicket(number, { label, team });
    return answer(`Ticket ${number} is labelled ${label} and is with ${team}.`);
  },
);

server.registerTool(
  'save_draft',
  {
    description: "Replaces a ticket's draft reply. The customer does not see it.",
    inputSchema: { number, text },
    annotations: { idempotentHint: true },
  },
  ({ number, text }) => {
    updateTicket(number, { draft: text });
    return answer(`The draft for ticket ${number} is saved.`);
  },
);

// It takes the text rather than sending the saved draft, so that the owner approves the very words that go out.
server.registerTool(
  'send_reply',
  { description: "Sends a reply to a ticket's customer. This cannot be undone.", inputSchema: { number, text } },
  ({ number, text }) => {
    const { from, replies = [] } = readTicket(number);
    updateTicket(number, { replies: [...replies, text] });
    return answer(`The reply to ticket ${number} was sent to ${from}.`);
  },
);

await server.connect(new StdioServerTransport());

/**
 * @param {unknown} value
 * @returns {import('@modelcontextprotocol/sdk/types.js').CallToolResult}
 */
function answer(value) {
  return { content: [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }] };
}
