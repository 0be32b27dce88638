#!/bin/sh
# `npm start`. Only the demo, which takes no argument, needs the pinned engine.
set -e
node scripts/setup.js --demo ${1:+--no-engines}
node scripts/build.ts
exec node scripts/start.ts "$@"
