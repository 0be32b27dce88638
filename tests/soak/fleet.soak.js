import { useSandbox } from '../support/agents.js';
import { useCluster } from '../support/cluster.js';
import { expectSoundFleet } from '../support/fleet.js';

const t = useSandbox();
const cluster = useCluster(t);

test('forty agents in three processes share one Inbox, and those of a killed process catch up', () =>
  expectSoundFleet(t, cluster, 40));
