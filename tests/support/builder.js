import { stringify } from 'yaml';
import { until } from '../../harness/until.ts';

export const PASS = '{"verdict": "PASS", "reasons": "It does what was expected."}';
export const CASES = ['Ada', 'Bob', 'Cy'].map((name) => ({ input: `Greet ${name}`, expect: `It greets ${name}.` }));

/** The four files of a first draft that loads. */
export function draft(name, spec = {}) {
  return {
    'analysis.json': JSON.stringify({ problem: 'New people get no greeting.', risks: ['It could greet a stranger.'] }),
    'instructions.md': 'Greet the person.',
    'agent.yaml': specOf(name, spec),
    'tests.yaml': stringify(CASES),
  };
}

export function specOf(name, spec = {}) {
  const quick = { memory: false, loop: { plan: false, check: false }, interfaces: { http: { port: 0 } } };
  return stringify({ name, goal: 'Each person is greeted.', instructions: 'instructions.md', ...quick, ...spec });
}

/** A model's replies as it writes the files, each read first as Claude Code demands, and then says `reply`. */
export function writing(files, { results }, reply = 'It is written.') {
  const paths = Object.keys(files);
  if (results.length === 0) return { calls: paths.map((path) => ({ tool: 'Read', input: { file_path: path } })) };
  if (results.length > paths.length) return reply;
  return { calls: paths.map((path) => ({ tool: 'Write', input: { file_path: path, content: files[path] } })) };
}

/** Waits until a built agent's view passes the check, and gives it. */
export function viewWhen(manager, name, check) {
  return until(async () => {
    const { body } = await manager.get(`/api/builder/${name}`);
    if (check(body)) return body;
    await new Promise((resolve) => setTimeout(resolve, 150));
  });
}

export const settled = (view) => !view.session?.running && view.pending === null;
