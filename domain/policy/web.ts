import { namesTool } from './rule.ts';
import type { Policy, Scope, Verdict } from './types.ts';
import { decide, notPermitted, refuse } from './verdict.ts';
import { matchesWildcard } from './wildcard.ts';

export function judgeFetch(policy: Policy, url: string): Verdict {
  if (!URL.canParse(url) || !['http:', 'https:'].includes(new URL(url).protocol)) {
    return refuse('WebFetch takes only a full http or https address.');
  }
  const host = hostOf(url);
  const rules = policy.rules
    .filter((rule) => namesTool(rule, 'WebFetch'))
    .map((rule) => ({ ...rule, ...domainScope(rule.scope ?? 'domain:*') }));

  return rules.some((rule) => rule.permits(host))
    ? decide(rules.filter((rule) => rule.gates(host)))
    : notPermitted(`fetching from ${host}`, [`WebFetch(domain:${host})`]);
}

function domainScope(scope: string): Scope<string> {
  const domain = hostOf(`http://${scope.slice('domain:'.length)}`);
  return {
    permits: (host) => matchesWildcard(domain, host),
    gates: (host) => matchesWildcard(domain, host) || matchesWildcard(`*.${domain}`, host),
  };
}

/** URL gives each host one spelling (case, punycode, numeric addresses), apart from a final dot. */
function hostOf(url: string): string {
  return new URL(url).hostname.replace(/\.$/, '');
}
