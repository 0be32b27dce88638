import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:tls';
import { jest } from '@jest/globals';
import { generate } from 'selfsigned';
import { reportFindings } from '../agentkit-cli/doctor/report.ts';
import { announceRemote } from '../agentkit-cli/remote-access.ts';
import { Allowance } from '../client/report/allowance.ts';
import { post, settingsProblem } from '../worker/report/transport.ts';

const TOKEN = 'ak_the-secret';
const servers = [];
afterAll(() => servers.map((server) => server.close()));

/** A loopback TLS server that keeps every byte that it is sent. */
async function listening(reply) {
  const { cert, private: key } = await generate(undefined, { keyType: 'ec', algorithm: 'sha256' });
  const heard = [];
  const server = createServer({ cert, key }, (socket) => {
    socket.on('error', () => {}).on('data', (bytes) => heard.push(bytes));
    socket.once('data', () => socket.end(reply));
  });
  servers.push(server);
  const closed = once(server, 'connection').then(([socket]) => new Promise((end) => socket.on('close', end)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `https://127.0.0.1:${server.address().port}`,
    fingerprint: new X509Certificate(cert).fingerprint256,
    heard: () => closed.then(() => Buffer.concat(heard).toString()),
  };
}

const checkIn = (url, cert) =>
  post({ url, cert, token: TOKEN }, '/api/agentkit/report', {}, AbortSignal.timeout(20_000));
const OK = 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}';

test('the right fingerprint is taken in any case, with or without colons', async () => {
  const server = await listening(OK);
  expect(await checkIn(server.url, server.fingerprint.toLowerCase().replaceAll(':', ''))).toEqual({});
  expect(await server.heard()).toContain(`Bearer ${TOKEN}`);
});

test.each([
  ['a wrong fingerprint', 'AB'.repeat(32), /does not have the fingerprint/],
  ['a self-signed certificate with no fingerprint', undefined, /not trusted.*AGENTKIT_REPORT_CERT/],
])('%s sends no byte at all', async (_name, cert, message) => {
  const server = await listening(OK);
  await expect(checkIn(server.url, cert)).rejects.toThrow(message);
  expect(await server.heard()).toBe('');
});

test.each([
  ['a redirect', 'HTTP/1.1 307 Moved\r\nlocation: /other\r\ncontent-length: 2\r\n\r\n{}', /answered 307/],
  ['a page that is not JSON', 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi', /Check report.url/],
  ['an endless reply', `HTTP/1.1 200 OK\r\n\r\n${'x'.repeat(5_000_000)}`, /over 4 MB/],
])('%s acknowledges nothing', async (_name, reply, message) => {
  const server = await listening(reply);
  await expect(checkIn(server.url, server.fingerprint)).rejects.toThrow(message);
});

test('plain http is only for loopback, and a token and a whole fingerprint are needed', () => {
  const problem = (url, more) => settingsProblem({ url, token: TOKEN, ...more });
  for (const host of ['manager.invalid', '192.0.2.1', '127.0.0.1.invalid', 'localhost@manager.invalid'])
    expect(problem(`http://${host}:4717`)).toMatch(/Plain http would show the token/);
  for (const host of ['localhost', '127.0.0.1', '[::1]']) expect(problem(`http://${host}:4717`)).toBeUndefined();
  expect(problem('https://localhost', { token: undefined })).toMatch(/AGENTKIT_REPORT_TOKEN/);
  expect(problem('https://localhost', { cert: 'AB:CD' })).toMatch(/64 hexadecimal digits/);
});

test('doctor tells a wrong fingerprint from a right one, and sends nothing', async () => {
  const { url, fingerprint, heard } = await listening(OK);
  const findings = (cert) => reportFindings({ spec: { report: { url, cert, token: TOKEN } }, unset: [] });
  expect(await findings(fingerprint)).toMatchObject([{ verdict: 'ok' }]);
  expect(await findings('AB'.repeat(32))).toMatchObject([{ verdict: 'failed' }]);
  expect(await heard()).toBe('');
});

test('a token that has sent its allowance for the day is refused, and no other is', () => {
  const allowance = new Allowance();
  allowance.spend('loud', 2 * 1024 ** 3);
  expect(() => allowance.spend('loud', 1)).toThrow(/"loud" has sent its 2 GB/);
  expect(() => allowance.spend('quiet', 1)).not.toThrow();
});

test('check-ins are limited for each agent and each token, a minute at a time', () => {
  const allowance = new Allowance();
  const flood = (key) => {
    for (let count = 0; count < 600; count++) allowance.countCheckIn('loud', key, 0);
  };
  flood('first@box');
  expect(() => allowance.countCheckIn('loud', 'first@box', 0)).toThrow(/Too many check-ins/);
  for (let number = 1; number < 10; number++) flood(`agent-${number}@box`);
  expect(() => allowance.countCheckIn('loud', 'new@box', 0)).toThrow(/Too many check-ins/);
  expect(() => allowance.countCheckIn('quiet', 'first@box', 0)).not.toThrow();
  expect(() => allowance.countCheckIn('loud', 'first@box', 60_000)).not.toThrow();
});

test('a terminal gets the link for a phone, and its QR code', async () => {
  const { isTTY } = process.stderr;
  const shown = [];
  const write = jest.spyOn(process.stderr, 'write').mockImplementation((text) => shown.push(text));
  const manager = { remote: { urls: () => ['https://127.0.0.1:1'] }, newPhonePath: () => '/sign-in?code=c' };
  process.stderr.isTTY = true;
  await announceRemote(manager, { info: (line) => shown.push(line) }, {}).finally(() => {
    process.stderr.isTTY = isTTY;
    write.mockRestore();
  });
  expect(shown.join('\n')).toMatch(/from a phone: https:\S+code=c\n.*[█▀▄]/);
});
