import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { until } from '../../harness/until.ts';

/** A loopback stand-in for a chat service. `reply` gives `[status, headers]`, and every reply repeats the path. */
export async function startReceiver(reply = () => [200]) {
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const post = { at: Date.now(), path: request.url, headers: request.headers, raw, body: JSON.parse(raw) };
    receiver.posts.push(post);
    response.writeHead(...(await receiver.reply(post))).end(`No such hook: ${request.url}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}`,
    posts: [],
    reply,
    /** Waits for that many posts, and gives the last of them. */
    post: (number) => until(() => receiver.posts[number - 1]),
    close: () => server.close().closeAllConnections(),
  };
  return receiver;
}
