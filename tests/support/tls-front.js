import { once } from 'node:events';
import { connect, createSecureServer } from 'node:http2';
import { generate } from 'selfsigned';

export const SERVER_NAME = 'temporal.test';

/** Stands before a Temporal as Temporal Cloud's edge does: it takes only TLS with a client certificate, and notes each call. */
export async function startTlsFront(address) {
  const named = (value) => [{ name: 'commonName', value }];
  const options = { keyType: 'ec', algorithm: 'sha256' };
  const authority = await generate(named('authority'), {
    ...options,
    extensions: [{ name: 'basicConstraints', cA: true }],
  });
  const issue = (name) =>
    generate(named(name), {
      ...options,
      ca: { key: authority.private, cert: authority.cert },
      extensions: [{ name: 'subjectAltName', altNames: [{ type: 2, value: name }] }],
    });
  const [own, client] = await Promise.all([issue(SERVER_NAME), issue('client')]);

  const calls = [];
  const behind = connect(`http://${address}`).on('error', () => {});
  const server = createSecureServer({ key: own.private, cert: own.cert, ca: authority.cert, requestCert: true });
  server.on('stream', (stream, headers) => {
    calls.push(headers);
    const call = behind.request({ ...headers, ':scheme': 'http' });
    let trailers = {};
    call.on('trailers', (sent) => {
      trailers = sent;
    });
    call.on('response', (answer) => {
      if (stream.destroyed) return;
      const isWhole = 'grpc-status' in answer;
      stream.respond(answer, { endStream: isWhole, waitForTrailers: !isWhole });
      if (!isWhole) call.pipe(stream).on('wantTrailers', () => stream.sendTrailers(trailers));
    });
    stream.on('close', () => call.close());
    for (const side of [stream, call]) side.on('error', () => {});
    stream.pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    address: `127.0.0.1:${server.address().port}`,
    authority: authority.cert,
    client,
    calls,
    close() {
      behind.destroy();
      server.close();
    },
  };
}
