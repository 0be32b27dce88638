import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { waitLonger } from '../harness/until.ts';
import { useSandbox } from './support/agents.js';
import { PHONE, seriousViolations, useBrowser } from './support/browser.js';
import { draft, PASS, specOf, writing } from './support/builder.js';
import { launchExecutable } from './support/executable.js';

waitLonger();

const t = useSandbox();
const browser = useBrowser(t);
const NAME = 'welcome-new-colleagues-team';
const HTML = '<img src=x onerror="document.title=1">';
const QUESTION = {
  type: 'decision_required',
  title: 'Who signs the greetings?',
  inputs: [{ name: 'signer', label: 'Signed by', required: true }],
};
const SPEC = {
  title: 'Welcome desk',
  description: 'Writes a welcome note for each new colleague.',
  allow: ['Edit(./notes/**)'],
  env: { TZ: 'UTC' },
};

function builder(asked) {
  const { message, results, body } = asked;
  if (message.includes('tests failed'))
    return writing({ 'instructions.md': 'Greet the person by name.' }, asked, 'It now uses the name.');
  if (message.includes('not met yet'))
    return writing({ 'agent.yaml': specOf(NAME, SPEC) }, asked, `I mended the key. ${HTML}`);
  if (message.includes('People team'))
    return writing(draft(NAME, { aprove: ['Bash'] }), asked, 'Here is a first draft.');
  if (results.length === 0)
    return { calls: [{ tool: 'Read', input: { file_path: /\/[^\s"]+\/style\.txt/.exec(body)[0] } }] };
  if (results.length === 1) return { calls: [{ tool: 'mcp__agentkit__emit_owner_card', input: QUESTION }] };
  return `The style guide says: ${/Be brief\./.exec(results[0].text)} I have one question.`;
}

function greeter({ input, results, body }) {
  const who = input === 'Greet Cy' && !body.includes('by name') ? 'stranger' : input.replace('Greet ', '');
  if (input !== 'Greet Ada' || results.length > 0) return `Welcome, ${who}!`;
  return { calls: [{ tool: 'Write', input: { file_path: 'notes/ada.md', content: 'Welcome, Ada!' } }] };
}

test('a job that is described becomes an agent that is mended, tested, fixed, started, and run as an executable', async () => {
  t.model.script = (asked) => {
    if (asked.step !== 'judge')
      return asked.body.includes('You design agentkit agents') ? builder(asked) : greeter(asked);
    return asked.message.includes('stranger!') ? '{"verdict": "FAIL", "reasons": "It does not say Cy."}' : PASS;
  };
  const manager = await t.sandbox.manage();
  const page = await browser.open(manager, '/built');
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const follow = (name) => page.getByRole('link', { name }).first().click();
  const see = (text) => page.getByText(text).first().waitFor();
  const expectSound = async () => {
    expect(await seriousViolations(page)).toEqual([]);
  };

  await press('Build an agent');
  await page.getByLabel('What should it do?').fill('Welcome new colleagues to the team with a short note');
  await page
    .locator('[type=file]')
    .setInputFiles({ name: 'style.txt', mimeType: 'text/plain', buffer: Buffer.from('Be brief.') });
  await expectSound();
  await press('Build it');
  await see('The style guide says: Be brief.');

  await follow(/^Inbox/);
  await page.getByText(QUESTION.title).first().click();
  await page.getByLabel('Signed by').fill('The People team');
  await press('Send answer');
  await follow('Built');
  await follow(/^welcome/i);
  await see('aprove: Unknown key. Did you mean "approve"?');
  await see('agentkit checked the agent, and it loads.');
  expect(await page.locator('main img').count()).toBe(0);

  expect(await page.getByRole('button', { name: 'Run tests' }).isDisabled()).toBe(true);
  await press('Review');
  await see('TZ: UTC');
  await expectSound();
  await press('Accept');
  await press('Run tests');
  await see('2 of 3 passed');
  await see('It does not say Cy.');
  await page.getByText('Changed notes/ada.md').click();
  await expectSound();

  await press('Ask this session to fix them');
  await see('Out of date');
  await see('It now uses the name.');
  await press('Run tests');
  await see('3 of 3 passed');
  await press('Start');
  await follow('Its chat');
  await page.getByRole('textbox', { name: 'Message' }).fill('Greet Dee');
  await page.keyboard.press('Enter');
  await see('Welcome, Dee!');

  await page.goto(`/built/${NAME}/details`);
  await see('It could greet a stranger.');
  await page.getByLabel('agent.yaml').fill(specOf(NAME, { ...SPEC, engine: 'gpt' }));
  await press('Check and save');
  await see(/Not saved\. agent\.yaml:\d+: engine: Write claude/);
  await press('Discard');
  const [archive] = await Promise.all([page.waitForEvent('download'), press('Download')]);
  expect([archive.suggestedFilename(), await archive.failure()]).toEqual([`${NAME}.tar.gz`, null]);
  await press('Build executable');
  const [download] = await Promise.all([page.waitForEvent('download'), follow(`${NAME}-linux-`)]);
  const executable = join(t.sandbox.folder, download.suggestedFilename());
  await download.saveAs(executable);
  chmodSync(executable, 0o755);
  const packaged = launchExecutable(t.sandbox, executable, ['--once', 'Greet Eve']);
  expect([await packaged.exited, packaged.stdout]).toEqual([0, 'Welcome, Eve!\n']);
  await expectSound();

  await page.setViewportSize(PHONE.viewport);
  await follow('Back to Welcome desk');
  await page.getByRole('button', { name: /^Agent/ }).click();
  await see('3 of 3 passed');
  await follow('Details');
  await press('Delete this agent');
  await press('Delete');
  await see('Describe a job, and get an agent');
  expect(existsSync(join(t.sandbox.env.HOME, '.agentmanager/built', NAME))).toBe(false);
  await follow('Runs');
  await follow(/Welcome new colleagues/);
  await follow(/^build-welcome/);
  await see('This session is closed');
  await see('It now uses the name.');
}, 600_000);
