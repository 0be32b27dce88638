import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { execa } from 'execa';
import { create, list } from 'tar';
import { FUSE } from '../agentkit-cli/executable/node-copy.ts';
import { readPayload } from '../agentkit-cli/executable/payload.ts';
import { decompress } from '../agentkit-cli/executable/unpack.ts';
import { stripped } from '../agentkit-cli/package/strip.ts';
import { PINNED_VERSION } from '../client/temporal/binary.ts';
import { writeFiles } from '../harness/environment.ts';
import { useSandbox } from './support/agents.js';

const t = useSandbox();
const OTHER =
  process.arch === 'x64'
    ? { arch: 'arm64', go: 'arm64', rust: 'aarch64' }
    : { arch: 'x64', go: 'amd64', rust: 'x86_64' };
const NODE = `node-${process.version}-linux-${OTHER.arch}`;
/** Any small program can stand in for Node, as long as it has the fuse that injecting sets. */
const STAND_IN = Buffer.from(readFileSync('/bin/true'));
STAND_IN.write(`${FUSE}:0`, STAND_IN.indexOf('Usage: %s'));

const ZSTANDARD_FRAME = Buffer.from('28b52ffd', 'hex');

const served = new Map();
const requests = [];
const mirror = createServer(({ url }, response) => {
  requests.push(url);
  response.writeHead(served.has(url) ? 200 : 404, { connection: 'close' }).end(served.get(url));
});
let agent;
beforeAll(async () => {
  await new Promise((resolve) => mirror.listen(0, '127.0.0.1', resolve));
  agent = t.agent({ name: 'abroad' });
});
afterAll(() => mirror.close());

async function release(address, checksums, asset, files, sum) {
  const cwd = mkdtempSync(join(t.sandbox.folder, 'release-'));
  writeFiles(cwd, files);
  const archive = await buffer(create({ cwd, gzip: true }, Object.keys(files)));
  served.set(`${address}/${asset}`, archive);
  served.set(`${address}/${checksums}`, `${sum ?? createHash('sha256').update(archive).digest('hex')}  ${asset}\n`);
}

async function publish({ node, temporal } = {}) {
  await release(
    `/node/${process.version}`,
    'SHASUMS256.txt',
    `${NODE}.tar.gz`,
    { [`${NODE}/bin/node`]: STAND_IN },
    node,
  );
  const asset = `temporal_cli_${PINNED_VERSION}_linux_${OTHER.go}.tar.gz`;
  await release(`/temporal/v${PINNED_VERSION}`, 'checksums.txt', asset, { temporal: 'their server' }, temporal);
}

function packageFor(platform = `linux-${OTHER.arch}`, more = {}) {
  const url = `http://127.0.0.1:${mirror.address().port}`;
  const env = {
    // Its own cache, since what this mirror serves must get into no real executable.
    AGENTKIT_PACKAGE_CACHE: join(t.sandbox.folder, 'cache'),
    AGENTKIT_NODE_MIRROR: `${url}/node/`,
    AGENTKIT_TEMPORAL_MIRROR: `${url}/temporal`,
    ...more,
  };
  return t.sandbox.cli(['package', agent.folder, '--platform', platform], { env });
}

test.each(['temporal', 'node'])('a %s release that does not match its checksum makes no executable', async (which) => {
  await publish({ [which]: '0'.repeat(64) });
  const { code, stderr } = await packageFor();
  expect(code).toBe(1);
  expect(stderr).toMatch(
    new RegExp(`/${which}/\\S+ does not match its checksum.*AGENTKIT_${which.toUpperCase()}_MIRROR`),
  );
  expect(existsSync(agent.path('dist'))).toBe(false);
});

test("another platform's executable has that platform's Node, server and addons, which are downloaded once", async () => {
  await publish();
  const { code, stderr } = await packageFor();
  expect([code, stderr]).toEqual([0, expect.stringMatching(/Downloading Node.*has not been tried/s)]);

  const file = readFileSync(agent.path('dist', `abroad-linux-${OTHER.arch}`));
  const { manifest, parts } = readPayload(file.subarray(file.indexOf(ZSTANDARD_FRAME) - 4));
  const paths = [];
  await list({ input: await buffer(decompress(parts.runtime)), onEntry: ({ path }) => paths.push(path) });
  expect(file.includes(`${FUSE}:1`)).toBe(true);
  expect(Object.keys(manifest.files)).toEqual(['agent.yaml']);
  expect(await text(decompress(parts.temporal))).toBe('their server');
  expect(paths.filter((path) => /\.(node|cache)$/.test(path))).toEqual([
    expect.stringContaining(`/linux-${OTHER.arch}/`),
    expect.stringContaining(`/${OTHER.rust}-unknown-linux-gnu/`),
  ]);

  requests.length = 0;
  expect((await packageFor()).code).toBe(0);
  expect(requests).toEqual([]);
});

test('a script that stands for Temporal is not shipped in place of the server', async () => {
  await publish();
  const script = join(t.sandbox.folder, 'temporal');
  writeFileSync(script, '#!/bin/sh\nexec /opt/temporal "$@"\n', { mode: 0o755 });
  const { code, stderr } = await packageFor(`linux-${process.arch}`, { AGENTKIT_TEMPORAL_BIN: script });
  expect([code, stderr]).toEqual([1, expect.stringContaining('does not list temporal_cli_')]);
});

test('a macOS build is refused off a Mac, and an unknown platform everywhere', async () => {
  expect((await packageFor('macos-arm64')).stderr).toBe(
    'agentkit: A macos-arm64 executable must be signed, which takes a Mac. Run this command on one.\n',
  );
  expect((await packageFor('windows-x64')).stderr).toContain('linux-x64, linux-arm64, macos-arm64, macos-x64');
});

test('Node without its debugging data still runs, and loads an addon', async () => {
  const node = join(t.sandbox.folder, 'node');
  const program = stripped(readFileSync(process.execPath));
  writeFileSync(node, program, { mode: 0o755 });
  expect((await execa(node, ['-p', "typeof require('fs-native-extensions').tryLock"])).stdout).toBe('function');
  expect(program.length).toBeLessThanOrEqual(statSync(process.execPath).size);
  expect(stripped(program).equals(program)).toBe(true);
});
