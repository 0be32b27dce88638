#!/usr/bin/env node
import './require-node.js';
import { loadProgram, QUICK_COMMANDS } from './compiled-program.ts';

await loadProgram(QUICK_COMMANDS.includes(process.argv[2] ?? '') ? 'quick-program' : 'program').program.main();
