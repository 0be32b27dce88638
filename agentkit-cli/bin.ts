#!/usr/bin/env node
import { loadProgram } from './compiled-program.ts';

await loadProgram().program.main();
