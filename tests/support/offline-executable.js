// Run by tests/package-offline.slow.js in a network namespace of its own, where the model and the browser must be too.
// It takes two builds of the triage example, and prints what it saw as JSON.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  symlinkSync,
} from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { RunStore } from '../../client/runs/store.ts';
import { launchChromium } from '../../harness/chromium.ts';
import { processesAt } from '../../harness/processes.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { until, waitLonger } from '../../harness/until.ts';
import { askingFor, pending } from './agents.js';
import { unpackedFolder } from './executable.js';
import { deliver, SECRET, signed } from './triggers.js';

waitLonger();

const [older, newer] = process.argv.slice(2);
const name = 'ticket-triage';
const sandbox = await Sandbox.create(askingFor([['mcp__desk__send_reply', { number: 103, text: 'Choose Invite.' }]]));
const folder = unpackedFolder(sandbox, name);
const executable = join(sandbox.folder, name);
const bin = join(sandbox.folder, 'bin');
mkdirSync(bin);
symlinkSync('/bin/sleep', join(bin, 'sleep'));

const { AGENTKIT_TEMPORAL_BIN, AGENTKIT_PACKAGE_CACHE, ...engine } = sandbox.env;
const variables = Object.entries({ ...engine, PATH: bin, DESK_WEBHOOK_SECRET: SECRET });
const command = ['env', '-i', ...variables.map((pair) => pair.join('=')), executable];
const start = () => sandbox.launch([], { command }).said(/ is running\./);
const install = (build) => {
  copyFileSync(build, `${executable}.new`);
  renameSync(`${executable}.new`, executable);
};
const replies = () => {
  const desk = join(folder, 'work/desk.json');
  return (existsSync(desk) && JSON.parse(readFileSync(desk, 'utf8')).tickets[2].replies) || [];
};
const temporalPid = () => Number(readFileSync(join(folder, '.agentkit/home/private/temporal/server.pid'), 'utf8'));
const programOf = (pid) => readlinkSync(`/proc/${pid}/exe`).replace(`${folder}/`, '');

const browser = await launchChromium();
try {
  install(older);
  const first = await start();
  const body = JSON.stringify({ ticket: { number: 103 } });
  const { id } = (await deliver(`${first.url}/hooks/ticket`, body, signed(body))).body;
  const [card] = await pending(first, { name }, 1);
  const tool = processesAt(sandbox.env.HOME).find(({ args }) => args[1]?.endsWith('desk-server.js'));
  const server = readFileSync(`/proc/${temporalPid()}/cmdline`, 'utf8').split('\0');
  const waiting = {
    tool: card.tool,
    replies: replies(),
    toolRunsOn: programOf(tool.pid),
    temporal: server[server.indexOf('server') - 1].replace(`${folder}/`, ''),
  };

  await first.stop('SIGKILL');
  process.kill(temporalPid(), 'SIGKILL');
  install(newer);
  const second = await start();
  const page = await browser.newPage();
  await page.goto(`${second.url}/inbox/${card.id}#token=${sandbox.env.AGENTKIT_TOKEN}`);
  await page.getByRole('article').getByRole('button', { name: 'Approve', exact: true }).click();
  const store = new RunStore(join(folder, '.agentkit'));
  const { status } = await until(() => store.get(id).find(({ type }) => type === 'end'));

  const seen = {
    networks: Object.keys(networkInterfaces()),
    waiting,
    status,
    replies: replies(),
    instructions: readFileSync(join(folder, 'instructions.md'), 'utf8'),
    home: readdirSync(sandbox.env.HOME),
    toolVariables: tool.environment.map((variable) => variable.split('=')[0]),
  };
  await second.stop('SIGKILL');
  process.kill(temporalPid(), 'SIGKILL');
  console.log(JSON.stringify(seen));
} finally {
  await browser.close();
  await sandbox.close();
}
