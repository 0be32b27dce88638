export { card, cardUpdate, logSettlement } from './card.ts';
export { runAgent } from './run-agent.ts';
export { testSuite } from './test-suite.ts';
