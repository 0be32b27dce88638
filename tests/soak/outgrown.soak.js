import { setUpCodex, setUpOpencode } from '../../harness/engines.ts';
import { useSandbox, withContextLimit } from '../support/agents.js';

const t = useSandbox();

test.each(['claude', 'codex', 'acp:opencode'])(
  'on %s, a conversation that outgrows the model goes on',
  async (engine) => {
    setUpCodex(t.sandbox);
    setUpOpencode(t.sandbox);
    const agent = t.agent({ engine, memory: false, loop: { plan: false, check: false } });
    const server = await t.sandbox.serve(agent.folder);
    t.model.script = withContextLimit(() => undefined);
    const outcomes = [];
    for (const message of ['long '.repeat(100_000), 'longer '.repeat(70_000), 'short']) {
      const { status, reason } = (await server.post('/api/chat', { message, conversation: 'one' })).body;
      outcomes.push(reason ?? status);
    }

    expect(outcomes).toEqual(['done', 'done', 'done']);
  },
);
