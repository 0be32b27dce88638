import type { Rule } from './rule.ts';

/** One use of a tool. Paths are as the model gave them: absolute, relative to the workdir, or starting with `~/`. */
export type Call = { tool: string } & (
  | { kind: 'mcp'; readOnly: boolean }
  | { kind: 'read'; path: string }
  /** `path` is the folder or file that Grep or Glob walks. */
  | { kind: 'search'; path: string }
  | { kind: 'write'; path: string }
  | { kind: 'shell'; command: string; cwd: string }
  | { kind: 'fetch'; url: string }
  | { kind: 'web-search' }
  /** A tool that we do not offer, or input that could not be understood. Always refused. */
  | { kind: 'other' }
);

export type Verdict =
  | { kind: 'allow' }
  /** `rules` holds every approve rule that gates the call, as written. */
  | { kind: 'ask'; rules: string[] }
  /** `reason` is read by the model and the owner. It ends with the rule to add, when one would help. */
  | { kind: 'refuse'; reason: string };

export type PolicyOptions = {
  allow: string[];
  approve: string[];
  workdir: string;
  watched: string[];
  userHome: string;
  /** Never readable or writable, with all below them. */
  hidden: string[];
  /** Never writable: the agent's definition. */
  readOnly: string[];
  /** Follows links as the kernel would, so it must be given `..` as it was written. */
  realPath: (absolute: string) => string;
};

/** The folders that a policy speaks of, with links resolved. */
export type Places = Omit<PolicyOptions, 'allow' | 'approve'>;

/** What a rule reaches. `gates` is the wider test: in doubt, a call asks, but doubt never permits one. */
export type Scope<Subject> = { permits: (subject: Subject) => boolean; gates: (subject: Subject) => boolean };

export type FileSubject = { path: string; withAllBelow: boolean };

export type ListedRule = Rule & { list: 'allow' | 'approve' };

export type Policy = {
  places: Places;
  rules: ListedRule[];
  /** Built once, so that a link made during a run cannot move a scope. */
  fileRules: (ListedRule & Scope<FileSubject>)[];
};
