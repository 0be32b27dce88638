import express, { type RequestHandler } from 'express';
import { MAX_INPUT_BYTES } from '../domain/run/events.ts';

/** Whatever its Content-Type: `curl -d` labels JSON as a form, and ignoring that body would start an empty run. */
export const jsonBody: RequestHandler = express.json({ limit: MAX_INPUT_BYTES, type: () => true });
