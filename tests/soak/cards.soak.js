import { useSandbox } from '../support/agents.js';
import { BRIEF } from '../support/triggers.js';

const t = useSandbox();

test('a run raises at most 200 cards', async () => {
  const server = await t.sandbox.serve(t.agent(BRIEF).folder);
  const calls = Array.from({ length: 201 }, (_, index) => ({
    tool: 'mcp__agentkit__emit_owner_card',
    input: { type: 'info', title: `Card ${index}` },
  }));
  t.model.script = ({ results }) =>
    results.length > 0 ? JSON.stringify(results.filter(({ isError }) => isError)) : { calls };
  expect(JSON.parse((await server.post('/api/runs')).body.result)).toEqual([
    { isError: true, text: expect.stringContaining('200 cards') },
  ]);
});
