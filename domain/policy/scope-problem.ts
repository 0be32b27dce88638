// Each of these scopes would match nothing, or something other than it seems to. On the approve list that is a
// safeguard that silently does not work, so they are errors.

/** Matching one name takes time that grows with its length to this power. */
const MAX_WILDCARDS_IN_A_NAME = 3;

export function commandScopeProblem(scope: string): string | undefined {
  const unquoted = scope.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, '_');
  if (/[;&|<>()`\n]|(^|\s)#/.test(unquoted)) {
    return `"${scope}" is more than one plain command. Write a Bash rule for each command, without redirections.`;
  }
  if (/[“”‘’–—−\u00a0]/.test(unquoted)) {
    return `"${scope}" has a curly quote, a long dash or a no-break space. Type the plain one, or put it in quotes.`;
  }
  if (/^\w+=/.test(unquoted)) return `"${scope}" starts by setting a variable. Write the command alone.`;
  return undefined;
}

export function domainScopeProblem(scope: string): string | undefined {
  const isHost = /^domain:([^\s/:@?#\\]+|\[[\da-f:]+\])$/i.test(scope) && scope.startsWith('domain:');
  if (isHost && URL.canParse(`http://${scope.slice('domain:'.length)}`)) return undefined;
  const host = scope.replace(/^domain:\s*/i, '').replace(/^\w+:\/\//, '');
  return `WebFetch is scoped by host name alone. Write WebFetch(domain:${/^[\w*.-]+/.exec(host)?.[0] ?? 'example.com'}).`;
}

export function pathScopeProblem(scope: string): string | undefined {
  if (scope.startsWith('!')) return 'A scope cannot be negated. List the paths to permit, or put this one on approve.';
  if (/^["'“‘].*["'”’]$/s.test(scope)) return `The path ${scope} is in quotes. Remove them, even if it has spaces.`;
  if (/\\[a-z\d]/i.test(scope.replaceAll('\\\\', '')))
    return `"${scope}" has a \\ before a name. Write / between folders.`;
  const unescaped = scope.replace(/\\./gs, '_');
  if (/[*?[{].*\/\.\.(\/|$)/s.test(unescaped)) return `"${scope}" has .. after a wildcard. Write the path without it.`;

  for (const name of unescaped.split('/')) {
    if (name.split('{').length !== name.split('}').length) {
      return `The braces in "${scope}" are unbalanced or span a slash. Write a rule for each path.`;
    }
    if ((name.match(/\*+|\{/g)?.length ?? 0) > MAX_WILDCARDS_IN_A_NAME) {
      return `"${scope}" has more than ${MAX_WILDCARDS_IN_A_NAME} of * and {} in one name. Write it as several rules.`;
    }
  }
  return undefined;
}
