import { EventEmitter } from 'node:events';
import { appendFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import type { AgentProcess } from '../harness/agent-process.ts';
import { setUpCodex, setUpOpencode } from '../harness/engines.ts';
import { processesIn } from '../harness/processes.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { Effects } from './effects.ts';
import { type AgentName, type Cue, ENGINES, type Job, SLOTS } from './plan.ts';

export const WEBHOOK = '/hooks/jobs';
/** The other agents each have an `agentkit run` to themselves. */
const HOSTED_BY_MANAGER: AgentName = 'codex';

type Host = AgentName | 'manager';

/** The agents and their manager. A process that ends is started again, as a service manager would. */
export class Stage {
  readonly jobs: Map<string, Job>;
  readonly agents: AgentName[];
  readonly effects: Effects;
  readonly cues = new EventEmitter<Record<Cue, []>>();
  readonly hosts = new Map<Host, AgentProcess>();
  /** The run that each job was acknowledged with. */
  readonly accepted = new Map<Job, string>();
  /** Each way in which a promise was broken, with the cases. */
  readonly broken = new Map<string, string[]>();
  readonly counts = new Map<string, number>();
  over = false;
  readonly sandbox: Sandbox;

  constructor(sandbox: Sandbox, jobs: Job[]) {
    this.sandbox = sandbox;
    this.jobs = new Map(jobs.map((job) => [job.name, job]));
    this.agents = [...new Set(jobs.map(({ agent }) => agent))];
    this.effects = new Effects(join(sandbox.folder, 'effects'));
    watch(this.effects.folder, () => this.cues.emit('effect')).unref();
    setUpCodex(sandbox);
    setUpOpencode(sandbox);
    sandbox.env.AGENTKIT_TEMPORAL_LINGER = '3';
    for (const name of this.agents) {
      sandbox.writeAgent({
        name,
        engine: ENGINES[name],
        concurrency: SLOTS,
        loop: { maxSteps: 1 },
        approveTimeout: '7d',
        limits: { dailyUsd: 'off', dailyRuns: 'off' },
        triggers: [{ webhook: WEBHOOK }],
        ...this.effects.definition,
      });
      if (name !== HOSTED_BY_MANAGER) this.keepRunning(name, ['run', name]);
    }
    this.keepRunning('manager', ['serve', '--port=0', ...this.agents.filter((name) => name === HOSTED_BY_MANAGER)]);
  }

  /** The process that serves the agent, and the address that it has printed for it, if it has come that far. */
  door(agent: AgentName): { host: AgentProcess; url: string | undefined } {
    const host = this.hosts.get(agent === HOSTED_BY_MANAGER ? 'manager' : agent) as AgentProcess;
    return { host, url: /chat and API: (\S+)/.exec(host.stderr)?.[1] };
  }

  processes(): ReturnType<typeof processesIn> {
    return processesIn(this.sandbox.folder);
  }

  count(what: string): void {
    this.counts.set(what, (this.counts.get(what) ?? 0) + 1);
  }

  report(breach: string, detail: string): void {
    this.broken.getOrInsert(breach, []).push(detail);
    this.log(`${breach}: ${detail}`);
  }

  log(text: string): void {
    appendFileSync(join(this.sandbox.folder, 'chaos.log'), `${new Date().toISOString()} ${text.trimEnd()}\n`);
  }

  private keepRunning(name: Host, args: string[]): void {
    const host = this.sandbox.launch(args);
    this.hosts.set(name, host);
    host.child.stderr?.on('data', (text) => this.log(`${name}: ${text}`));
    void host.exited.then((code) => {
      if (this.over) return;
      if (host.child.signalCode !== 'SIGKILL')
        this.report(
          'processes that ended by themselves',
          `${name}, by ${code ?? host.child.signalCode}: ${host.stderr.slice(-400)}`,
        );
      this.keepRunning(name, args);
    });
  }
}
