import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RunStore } from '../client/runs/store.ts';

const folder = mkdtempSync(join(tmpdir(), 'agentkit-torn-'));
afterAll(() => rmSync(folder, { recursive: true }));

test("wherever a log's last line is torn, it is left out for good, and the lines around it are kept", async () => {
  const store = new RunStore(folder);
  const path = store.logPath('run');
  const write = (type) => store.append('run', { t: 'now', type, text: 'Zürich 東京' }, { durable: false });
  const types = () => store.get('run').map(({ type }) => type);
  await store.accept('run', { input: 'go', source: 'api', conversation: null });
  const whole = readFileSync(path).length;
  await write('plan');
  const bytes = readFileSync(path);

  for (let cut = whole; cut < bytes.length; cut++) {
    writeFileSync(path, bytes.subarray(0, cut));
    expect(types()).toEqual(['start']);
    await write('act');
    expect(types()).toEqual(['start', 'act']);
  }
});
