import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { create } from 'tar';
import { temporalBinary } from '../client/temporal/binary.ts';
import { freePort } from '../harness/free-port.ts';
import { cleanUp, newHome, onCleanup, scratchFolder } from './support/temporal.js';

afterEach(cleanUp);

/** A user with an empty cache and an empty PATH, and a mirror with one release, whose binary prints "release". */
async function setUp({ version = '1.7.0', checksum, micromamba, member = 'temporal' } = {}) {
  const [source, cache, path] = [scratchFolder(), scratchFolder(), scratchFolder()];
  writeFileSync(join(source, member), '#!/bin/sh\necho release >&2\n', { mode: 0o755 });
  if (micromamba)
    writeFileSync(join(path, 'micromamba'), `#!/bin/sh\nPATH=/usr/bin:/bin\n${micromamba}\n`, { mode: 0o755 });
  const archive = await buffer(create({ cwd: source, gzip: true }, [member]));
  const asset = `temporal_cli_${version}_${process.platform}_${{ x64: 'amd64', arm64: 'arm64' }[process.arch]}.tar.gz`;
  const sum = checksum ?? createHash('sha256').update(archive).digest('hex');
  const assets = {
    [`/v${version}/checksums.txt`]: `${'1'.repeat(64)}  other.zip\n${sum}  ${asset}\n`,
    [`/v${version}/${asset}`]: archive,
  };

  const requests = [];
  const mirror = createServer(({ url }, response) => {
    requests.push(url);
    response.writeHead(assets[url] ? 200 : 404, { connection: 'close' }).end(assets[url]);
  });
  await new Promise((resolve) => mirror.listen(0, '127.0.0.1', resolve));
  onCleanup(() => mirror.close());
  const env = {
    PATH: path,
    XDG_CACHE_HOME: cache,
    AGENTKIT_TEMPORAL_MIRROR: `http://127.0.0.1:${mirror.address().port}/`,
  };
  return { env, requests, folder: join(cache, 'agentkit/temporal', version) };
}

const outputOf = async (binary) => (await execa(binary)).stderr;

test('the release is downloaded once, with progress, however many ask at once', async () => {
  const { env, requests, folder } = await setUp();
  const lines = [];
  const fetchIt = () => temporalBinary({ env, onProgress: (line) => lines.push(line) });

  const paths = [...(await Promise.all([fetchIt(), fetchIt()])), await fetchIt()];

  expect(new Set(paths)).toEqual(new Set([join(folder, 'temporal')]));
  expect(await outputOf(paths[0])).toBe('release');
  expect(requests).toHaveLength(2);
  expect(lines.map((line) => line.split(' ')[0]).sort()).toEqual(['Downloading', 'Temporal', 'Waiting']);
});

test('a download goes by way of HTTPS_PROXY', async () => {
  const { env } = await setUp();
  const asked = [];
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onCleanup(() => proxy.close());
  const host = `localhost:${proxy.address().port}`;
  const script = "await (await import('./client/temporal/binary.ts')).temporalBinary()";
  const { stderr } = await execa(process.execPath, ['--input-type=module', '-e', script], {
    env: { ...env, AGENTKIT_TEMPORAL_MIRROR: `https://${host}`, HTTPS_PROXY: `http://${host}` },
    extendEnv: false,
    reject: false,
  });
  expect(asked).toEqual([host]);
  expect(stderr).toContain(`Cannot download https://${host}/v1.7.0/checksums.txt`);
});

test('an archive without the server is refused, with advice', async () => {
  const { env } = await setUp({ member: 'other' });
  await expect(temporalBinary({ env })).rejects.toThrow(/has no file named temporal\. .*AGENTKIT_TEMPORAL/);
});

test('a download that does not match its checksum is not installed', async () => {
  const { env, folder } = await setUp({ checksum: '0'.repeat(64) });
  await expect(temporalBinary({ env })).rejects.toThrow('does not match its checksum');
  expect(readdirSync(folder)).toEqual(['install.lock']);
});

test('a mirror without the release is reported, with the other ways to get one', async () => {
  const { env } = await setUp({ version: '1.0.0' });
  await expect(temporalBinary({ env })).rejects.toThrow(/checksums\.txt: HTTP 404\. .*AGENTKIT_TEMPORAL_BIN/);
});

test('what an interrupted install left behind is cleared away', async () => {
  const { env, folder } = await setUp();
  mkdirSync(join(folder, 'staging'), { recursive: true });
  writeFileSync(join(folder, 'staging/temporal'), 'half a binary');

  expect(await outputOf(await temporalBinary({ env }))).toBe('release');
  expect(readdirSync(folder).sort()).toEqual(['install.lock', 'temporal']);
});

test('micromamba is asked first, for the pinned version from conda-forge', async () => {
  const { env, requests } = await setUp({ micromamba: 'mkdir -p "$5/bin"; echo "$@" > "$5/bin/temporal"' });
  expect(readFileSync(await temporalBinary({ env }), 'utf8')).toContain('-c conda-forge temporalio-cli==1.7.0');
  expect(requests).toEqual([]);
});

test('the release is used when micromamba fails', async () => {
  const { env } = await setUp({ micromamba: 'echo no such package >&2; exit 1' });
  const lines = [];
  expect(await outputOf(await temporalBinary({ env, onProgress: (line) => lines.push(line) }))).toBe('release');
  expect(lines).toContain('micromamba exited with code 1: no such package');
});

test('AGENTKIT_TEMPORAL_BIN comes before every other source, and must be executable', async () => {
  const { env, requests } = await setUp();
  const chosen = (path) => temporalBinary({ env: { ...env, AGENTKIT_TEMPORAL_BIN: path } });
  expect(await chosen(process.execPath)).toBe(process.execPath);
  await expect(chosen('/no/such/temporal')).rejects.toThrow('"/no/such/temporal", which is not an executable file');
  expect(requests).toEqual([]);
});

test('a home runs the version that it recorded, and refuses a record from a newer agentkit', async () => {
  const { env, folder } = await setUp({ version: '1.6.0' });
  const home = await newHome({ env: { ...env, AGENTKIT_TEMPORAL_BIN: '' } });
  const port = await freePort();
  const record = (format) => writeFileSync(home.files.record, JSON.stringify({ format, port, version: '1.6.0' }));
  mkdirSync(home.files.folder, { recursive: true });

  record(1);
  await expect(home.connect()).rejects.toThrow(`(${join(folder, 'temporal')}) could not start`);
  record(2);
  await expect(home.connect()).rejects.toThrow('was written by a newer agentkit');
});
