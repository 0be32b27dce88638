import { useSandbox } from '../support/agents.js';
import { deliverThroughKill } from '../support/triggers.js';

const context = useSandbox();

test('1,000 signed deliveries, each sent twice, with a kill -9 in the middle, give 1,000 runs', async () => {
  expect(await deliverThroughKill(context, 1000)).toHaveLength(1000);
}, 3_600_000);
