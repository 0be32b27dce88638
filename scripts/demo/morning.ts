import { join } from 'node:path';
import type { CardPage } from '../../domain/cards/filter.ts';
import type { AgentProcess } from '../../harness/agent-process.ts';
import { PROJECT } from '../../harness/environment.ts';
import type { Sandbox } from '../../harness/sandbox.ts';
import { until } from '../../harness/until.ts';

type ToolCall = { tool: string; input: object };

const card = (input: object): ToolCall => ({ tool: 'mcp__agentkit__emit_owner_card', input });
const reply = (to: string, text: string): ToolCall => ({ tool: 'mcp__desk__send', input: { to, text } });

const REPORT = `## Week 52

Revenue rose **6%**, mostly from annual renewals. Two invoices are overdue.

| Account | Invoice | Due | Amount |
|---|---|---|--:|
| harbor.example.com | 2291 | 9 days ago | $4,200 |
| orchard.example.com | 2304 | 2 days ago | $860 |

- Reminders go out on Monday.
- No refund is open.`;

const WORK: Record<string, { role: string; calls: ToolCall[] }> = {
  billing: {
    role: 'Billing analyst',
    calls: [
      card({
        type: 'info',
        priority: 'low',
        title: 'Exchange rates updated',
        description: 'EUR and GBP moved by less than 1%.',
      }),
      card({
        type: 'milestone_reached',
        title: 'December is reconciled',
        description: 'All 412 payments match an invoice.',
      }),
      card({
        type: 'report_ready',
        title: 'Weekly revenue report',
        description: 'Revenue is up 6%, and two invoices are overdue.',
        reportContent: REPORT,
        attachments: ['invoices.csv'],
        metadata: { deliverableId: 'week-52' },
      }),
      card({
        type: 'decision_required',
        title: 'How should invoice 2291 be settled?',
        description: 'harbor.example.com was billed for 40 seats and used 28.',
        options: [
          { id: 'credit', label: 'Credit the next invoice', description: '$1,260 off in February.' },
          { id: 'refund', label: 'Refund the difference', description: 'Takes five working days.' },
        ],
        inputs: [{ name: 'seats', label: 'Seats from now on', type: 'number', required: true }],
      }),
    ],
  },
  release: {
    role: 'Release engineer',
    calls: [
      card({
        type: 'error_alert',
        priority: 'urgent',
        title: 'The nightly export failed twice',
        description: 'storage.example.com refused the upload: the quota is full.',
      }),
      card({
        type: 'manual_task',
        title: 'Renew the signing certificate',
        description: 'It runs out in 12 days, and renewing takes a hardware key.',
      }),
      {
        tool: 'Bash',
        input: { command: 'git tag v2.14.1 && git push origin v2.14.1', description: 'Tag the fix for ticket 4821' },
      },
    ],
  },
  support: {
    role: 'Support specialist',
    calls: [
      reply('it@orchard.example.com', 'Ticket 4817: single sign-on works again for all your users.'),
      reply(
        'ops@harbor.example.com',
        'Hello,\n\nThank you for ticket 4821. The export stopped at 10,000 rows because of a limit on our side, which we have now raised.\n\nWe ran your December export again, and all 48,112 rows are in your downloads folder.\n\nKind regards,\nSupport',
      ),
    ],
  },
};

/** Runs three agents once each, which leaves a card of every type waiting. Gives the last one's server. */
export async function stageMorning(sandbox: Sandbox): Promise<AgentProcess> {
  sandbox.model.script = ({ step, input, results }) => {
    if (step === 'evaluate') return '{"verdict": "PASS", "reasons": "The totals match the attached invoices."}';
    const call = WORK[input]?.calls[results.length];
    return call && { calls: [call] };
  };
  let server: AgentProcess | undefined;
  for (const [name, { role, calls }] of Object.entries(WORK)) {
    const desk = {
      command: 'node',
      args: [join(PROJECT, 'tests/support/desk-server.js')],
      env: { DESK: sandbox.folder },
    };
    const policy = { allow: ['Read'], approve: ['mcp__desk__send', 'Bash'], approveTimeout: '24h' };
    const spec = { name, role, tools: { desk }, ...policy, memory: false, loop: { plan: false, check: false } };
    const started = await sandbox.serve(
      sandbox.writeAgent(spec, { 'work/invoices.csv': 'invoice,amount\n2291,4200\n2304,860\n' }),
    );
    await started.post('/api/runs?wait=false', { input: name });
    await until(async () => (await started.get<CardPage>(`/api/cards?agent=${name}`)).body.total === calls.length);
    server = started;
  }
  return server as AgentProcess;
}
