// Plain JavaScript that any Node can load, since an old one would otherwise fail later, and not say why.
const OLDEST = 26;

if (Number.parseInt(process.versions.node, 10) < OLDEST) {
  console.error(`agentkit: This is Node ${process.versions.node}. Install Node ${OLDEST} or newer, and try again.`);
  process.exit(1);
}
