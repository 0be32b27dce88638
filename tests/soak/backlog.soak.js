import { useSandbox } from '../support/agents.js';
import { expectOrderlyBacklog } from '../support/backlog.js';

const t = useSandbox();

test('200 runs submitted at once all finish over a restart, oldest first, four at a time', () =>
  expectOrderlyBacklog(t, 200, 4));
