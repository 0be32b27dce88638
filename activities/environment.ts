const BASICS = /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+)$/;
const NETWORK = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** What any program needs to run and to reach the network, plus the variables that `also` matches. Nothing else. */
export function baseEnvironment(also?: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value !== undefined && (BASICS.test(name) || NETWORK.test(name) || also?.test(name)) ? [[name, value]] : [],
    ),
  );
}
