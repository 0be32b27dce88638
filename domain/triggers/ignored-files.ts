import picomatch from 'picomatch';

/** What editors, browsers and file managers leave beside the real file. */
const TEMPORARY = [
  /^\./,
  /^~\$|~$|^#.*#$/,
  /\.(sw[a-px]|te?mp|part|partial|filepart|crdownload|download|kate-swp)$/i,
  /\.tmp\.\d+\.\w+$/,
  /___jb_\w+___$/,
  /^(4913|thumbs\.db|desktop\.ini)$/i,
];

/** Tests a path below a watched folder. A glob without a slash applies at every depth. */
export function ignoredFiles(globs: readonly string[] = []): (relative: string) => boolean {
  const patterns = globs
    .map((glob) => glob.replace(/\/+$/, ''))
    .map((glob) => (glob.includes('/') ? glob : `**/${glob}`));
  const isListed = picomatch(patterns.flatMap((glob) => [glob, `${glob}/**`]));
  return (relative) =>
    isListed(relative) || relative.split('/').some((name) => TEMPORARY.some((pattern) => pattern.test(name)));
}
