#!/bin/sh
# `npm start`. Only the demo, which takes no argument, needs the pinned engine.
set -e
node scripts/setup.js --demo ${1:+--no-engines}
node --import tsx scripts/build.ts
exec node --import tsx scripts/start.ts "$@"
