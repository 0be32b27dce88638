import type { ListedRule, Verdict } from './types.ts';

export function refuse(reason: string): Verdict {
  return { kind: 'refuse', reason };
}

export function notPermitted(what: string, rulesToAdd: string[]): Verdict {
  const rules = [...new Set(rulesToAdd)].join(', ');
  return refuse(`No rule permits ${what}. The owner can add to allow or approve in agent.yaml: ${rules}`);
}

/** The verdict on a permitted call, given the rules that apply to it. */
export function decide(applying: ListedRule[]): Verdict {
  return askFor(applying.filter((rule) => rule.list === 'approve').map((rule) => rule.text));
}

/** The verdict on a call made of several parts: any refusal wins, then any question. */
export function strictest(verdicts: Verdict[]): Verdict {
  return (
    verdicts.find((verdict) => verdict.kind === 'refuse') ??
    askFor(verdicts.flatMap((verdict) => (verdict.kind === 'ask' ? verdict.rules : [])))
  );
}

function askFor(rules: string[]): Verdict {
  return rules.length > 0 ? { kind: 'ask', rules: [...new Set(rules)] } : { kind: 'allow' };
}
