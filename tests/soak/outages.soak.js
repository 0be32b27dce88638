import { useSandbox } from '../support/agents.js';
import { expectOutageSatOut, expectUsageLimitSatOut, OUTAGES } from '../support/outages.js';

const t = useSandbox();

test.each(Object.keys(OUTAGES))('50 runs wait out "%s", and all finish', (name) => expectOutageSatOut(t, name, 50));
test('50 runs wait for a usage limit to reset, and all finish', () => expectUsageLimitSatOut(t, 50));
