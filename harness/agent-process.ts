import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PROJECT } from './environment.ts';
import { until } from './until.ts';

export const AGENTKIT = join(PROJECT, 'dist/agentkit.js');

export interface Answer<Body> {
  status: number;
  headers: Headers;
  body: Body;
}

/** The built command line, running as a user would run it. */
export class AgentProcess {
  stdout = '';
  stderr = '';
  readonly child: ChildProcess;
  readonly exited: Promise<number | null>;
  private readonly env: Record<string, string>;

  constructor(
    args: string[],
    env: Record<string, string>,
    {
      input,
      cwd,
      command = [process.execPath, AGENTKIT],
    }: { input?: string | Buffer; cwd?: string; command?: string[] } = {},
  ) {
    this.env = env;
    const [program = '', ...leading] = command;
    this.child = spawn(program, [...leading, ...args], { env, cwd });
    this.child.stdin?.on('error', () => {}).end(input);
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream]?.setEncoding('utf8').on('data', (text: string) => {
        this[stream] += text;
      });
    }
    this.exited = once(this.child, 'close').then(([code]) => code);
  }

  get url(): string {
    return /(?:manager|chat and API): ([^\s"]+)/.exec(this.stderr)?.[1] ?? '';
  }

  /** Waits for a line on stderr, and fails with all of it if the process ends first. */
  async said(pattern: RegExp): Promise<this> {
    let ended = false;
    void this.exited.then(() => {
      ended = true;
    });
    await until(() => pattern.test(this.stderr) || ended, 300_000);
    if (pattern.test(this.stderr)) return this;
    throw new Error(`agentkit ended before it said ${pattern}:\n${this.stderr}`);
  }

  get<Body>(path: string, headers: Record<string, string> = {}): Promise<Answer<Body>> {
    return this.request(path, { headers });
  }

  post<Body>(path: string, body: unknown = {}, headers: Record<string, string> = {}): Promise<Answer<Body>> {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    return this.request(path, {
      method: 'POST',
      body: text,
      headers: { 'content-type': 'application/json', ...headers },
    });
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }

  async request<Body>(path: string, init: RequestInit & { headers: Record<string, string> }): Promise<Answer<Body>> {
    const headers = { authorization: `Bearer ${this.env.AGENTKIT_TOKEN}`, ...init.headers };
    const response = await fetch(new URL(path, this.url), { ...init, headers, redirect: 'manual' });
    const body = response.headers.get('content-type')?.includes('json') ? await response.json() : await response.text();
    return { status: response.status, headers: response.headers, body: body as Body };
  }
}
