import { randomBytes } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { print } from '../../agentkit-cli/output.ts';
import { type Lock, lockFirstFree } from '../../client/os/lock.ts';
import { temporalBinary } from '../../client/temporal/binary.ts';
import { UserError } from '../../domain/errors.ts';
import { PROJECT, scratchEnvironment } from '../../harness/environment.ts';
import { startScriptedModel } from '../../harness/scripted-model.ts';
import { type Defer, withCleanUp } from '../../worker/clean-up.ts';
import { runOverHttp } from './run-over-http.ts';
import { type Served, serve } from './serve.ts';
import { triageScript } from './triage-script.ts';

const EXAMPLE = 'examples/ticket-triage';
const QUESTION = 'Triage ticket 103';
const NOT_COPIED = ['.agentkit', 'work', 'node_modules'];

/** Serves a fresh copy of the example on a scripted model, runs one ticket through it, and leaves another's reply waiting for approval. Ends at Ctrl-C. */
export async function runDemo(): Promise<void> {
  const temporal = await temporalBinary({ onProgress: print });
  // The handlers stay, because under npm one Ctrl-C arrives twice.
  const interrupted = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

  await withCleanUp(async (defer) => {
    const { number, folder, lock } = takeFolder(defer);
    const agent = join(folder, basename(EXAMPLE));
    cpSync(join(PROJECT, EXAMPLE), agent, {
      recursive: true,
      filter: (path) => !NOT_COPIED.includes(basename(path)),
    });
    const model = await startScriptedModel(triageScript);
    defer(model.close);
    const token = randomBytes(24).toString('base64url');
    const env = {
      ...scratchEnvironment(folder, model.url),
      AGENTKIT_TEMPORAL_BIN: temporal,
      AGENTKIT_TOKEN: token,
      DESK_WEBHOOK_SECRET: token,
    };

    print(`Serving a copy of ${EXAMPLE} from ${relative(PROJECT, agent)}, on a scripted model.`);
    const server = await serve({ agent, env, offset: number - 1, holding: lock }, defer);
    const shown = server.ready.then((served) => showSample(served, token));
    const failed = server.exited.then((how) => Promise.reject(new UserError(`agentkit ${how}`)));
    await Promise.race([interrupted, failed, shown.then(() => failed)]);
  });
}

/** The first of `.demo/1`, `.demo/2`… that no other demo is using, emptied. */
function takeFolder(defer: Defer): { number: number; folder: string; lock: Lock } {
  const taken = lockFirstFree((number) => join(PROJECT, '.demo', String(number)));
  defer(taken.lock.release);
  rmSync(taken.folder, { recursive: true, force: true, maxRetries: 10 });
  return taken;
}

async function showSample({ url, signIn }: Served, token: string): Promise<void> {
  const input = 'Triage ticket 101';
  print(`\nPOST /api/runs: ${input}`);
  const run = await runOverHttp({ url, token, input }, (line) => print(`  ${line}`));
  if (run?.status !== 'done') throw new UserError(`The sample run ended as ${run?.status}: ${run?.reason}`);
  print(`\n${run.result}\n\nPOST /api/runs: ${QUESTION}`);
  const ended = await runOverHttp({ url, token, input: QUESTION }, () => {});
  if (ended) throw new UserError(`The second run should have asked for approval, but ended as ${ended.status}.`);
  print(`
The model is scripted: its words and its cost are made up, no account is used and nothing is billed.
Temporal, Claude Code and the MCP server are real. To use your own Claude sign-in or API key:

  npm start -- ${EXAMPLE} --once "${input}"

Try another ticket (102 or 104):

  curl ${url}/api/runs -H 'Authorization: Bearer ${token}' -d '{"input": "Triage ticket 102"}'

The reply to ticket 103 is waiting for your approval. This link signs you in, once:

  ${signIn}

Serving until Ctrl-C.`);
}
