import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { cacheFolder } from '../client/home.ts';
import { temporalBinary } from '../client/temporal/binary.ts';
import { clip } from '../domain/text.ts';
import { AgentProcess } from './agent-process.ts';
import { scratchEnvironment, writeFiles } from './environment.ts';
import { signal } from './processes.ts';
import { type Script, type ScriptedModel, startScriptedModel } from './scripted-model.ts';
import { until } from './until.ts';

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

interface LaunchOptions {
  env?: Record<string, string>;
  input?: string | Buffer;
  /** What to start in place of the built command line, such as a packaged executable. */
  command?: string[];
}

/** A scratch home in which everything is real but the model. */
export class Sandbox {
  private readonly launched: AgentProcess[] = [];
  readonly folder: string;
  readonly model: ScriptedModel;
  readonly env: Record<string, string>;

  private constructor(folder: string, model: ScriptedModel, env: Record<string, string>) {
    this.folder = folder;
    this.model = model;
    this.env = env;
  }

  static async create(script?: Script): Promise<Sandbox> {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'agentkit-')));
    const model = await startScriptedModel(script);
    return new Sandbox(folder, model, {
      ...scratchEnvironment(folder, model.url),
      AGENTKIT_TEMPORAL_BIN: await temporalBinary({ onProgress: (line) => process.stderr.write(`${line}\n`) }),
      AGENTKIT_PACKAGE_CACHE: join(cacheFolder(), 'package'),
      AGENTKIT_TOKEN: randomBytes(24).toString('base64url'),
    });
  }

  get temporalPid(): number | undefined {
    const file = join(this.folder, 'home/.agentmanager/private/temporal/server.pid');
    return existsSync(file) ? Number(readFileSync(file, 'utf8')) : undefined;
  }

  /** Writes an agent's folder and returns its path. */
  writeAgent(spec: { name: string } & Record<string, unknown>, files: Record<string, string> = {}): string {
    const folder = join(this.folder, spec.name);
    const all = {
      'agent.yaml': stringify({ goal: 'Do the job.', interfaces: { http: { port: 0 } }, ...spec }),
      ...files,
    };
    writeFiles(folder, all);
    return folder;
  }

  launch(args: string[], { env, input, command }: LaunchOptions = {}): AgentProcess {
    const launched = new AgentProcess(args, { ...this.env, ...env }, { input, command, cwd: this.folder });
    this.launched.push(launched);
    return launched;
  }

  /** Runs a command to its end. */
  async cli(args: string[], options?: LaunchOptions): Promise<Finished> {
    const command = this.launch(args, options);
    return { code: await command.exited, stdout: command.stdout, stderr: command.stderr };
  }

  /** Starts `agentkit run`, and waits until it works. */
  serve(agent: string, options?: LaunchOptions): Promise<AgentProcess> {
    return this.launch(['run', agent], options).said(/ is running\./);
  }

  /** Starts `agentkit serve` on a free port, and waits until the manager answers. */
  manage(agents: string[] = [], options?: LaunchOptions): Promise<AgentProcess> {
    return this.launch(['serve', '--port=0', ...agents], options).said(/sign in: /);
  }

  /** The end of what each running or ended command has printed, and of each run that is still open. */
  lastWords(): string {
    const printed = this.launched.map(({ child, stderr }) => [child.spawnargs.slice(2).join(' '), stderr]);
    const logged = readdirSync(this.folder)
      .map((agent) => join(this.folder, agent, '.agentkit'))
      .filter((state) => existsSync(join(state, 'open')))
      .flatMap((state) => readdirSync(join(state, 'open')).map((id) => join(state, 'runs', `${id}.jsonl`)))
      .filter(existsSync)
      .map((log) => [log, readFileSync(log, 'utf8')]);
    return [...printed.slice(-3), ...logged.slice(-3)]
      .map(([source, text = '']) => [`--- ${source}`, ...text.split('\n').slice(-15)])
      .flatMap((lines) => lines.map((line) => clip(line, 300)))
      .join('\n');
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.launched.splice(0).map((launched) => launched.stop('SIGKILL')));
  }

  async close(): Promise<void> {
    await this.stopAll();
    const { temporalPid } = this;
    if (temporalPid && isAlive(temporalPid)) process.kill(temporalPid, 'SIGKILL');
    await until(() => !temporalPid || !isAlive(temporalPid));
    await this.model.close();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }
}

export function isAlive(pid: number): boolean {
  return signal(pid, 0);
}
