import { until } from '../../harness/until.ts';
import { ofType, submit } from './agents.js';

export const emit = (card) => ['mcp__agentkit__emit_owner_card', card];
export const send = (to, text = 'First draft') => ['mcp__desk__send', { to, text }];

/** Serves a new agent whose one run makes these calls at once, and gives the address of its cards in the Inbox. */
export async function raise(t, calls, spec = {}, files = {}) {
  const policy = { allow: ['Read'], approve: ['mcp__desk__send', 'Bash', 'Edit'], approveTimeout: '24h' };
  const agent = t.agent({ desk: true, memory: false, loop: { plan: false, check: false }, ...policy, ...spec }, files);
  const server = await t.sandbox.serve(agent.folder);
  const run = await runWith(t, server, typeof calls === 'function' ? calls(agent) : calls);
  await until(() => ['waiting', 'end'].some((type) => ofType(agent.log(run), type).length > 0));
  return { agent, server, run, inbox: `/inbox?agent=${agent.name}` };
}

export function runWith(t, server, calls) {
  t.model.script = ({ step, message, results }) => {
    if (step === 'evaluate') return '{"verdict": "PASS", "reasons": "Complete."}';
    if (results.length > 0 || message.includes('have been settled')) return undefined;
    return { calls: calls.map(([tool, input]) => ({ tool, input })) };
  };
  return submit(server, 'go');
}

export const rows = (page) => page.getByRole('list', { name: 'Cards' }).getByRole('listitem');
export const row = (page, text) => rows(page).filter({ hasText: text });
export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const rowCount = (page, count) => until(async () => (await rows(page).count()) === count);

/** Opens a card from the list, and gives it once it has loaded. */
export async function openCard(page, text) {
  await row(page, text).getByRole('link').click();
  const card = page.getByRole('article');
  await card.locator('.card-actions, .card-verdict').waitFor();
  return card;
}

/** Drags a finger across a row, by so many pixels. */
export async function swipe(page, text, by) {
  const target = row(page, text);
  await target.evaluate((element) => element.scrollIntoView({ block: 'start' }));
  const y = (await target.boundingBox()).y + 20;
  const from = by > 0 ? 70 : 370;
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
  await touch('touchStart', { x: from, y });
  for (const share of [0.3, 0.6, 1, 1]) await touch('touchMove', { x: from + by * share, y });
  await touch('touchEnd');
  await session.detach();
}
