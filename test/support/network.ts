import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A loopback server that records what it is sent. `answers` is a list that is used up before it says 200, or a function. */
export async function receiver(answers = []) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const got = { url: incoming.url, headers: incoming.headers, body: await text(incoming) };
    const [status, headers = {}, body = ''] = Array.isArray(answers) ? (answers.shift() ?? [200]) : answers(got);
    requests.push({ ...got, status });
    // A test can keep the event loop busy for longer than an idle connection lives.
    response.writeHead(status, { Connection: 'close', ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}/hook`,
    requests,
    alerts: () => requests.map(({ body }) => JSON.parse(body)),
  };
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Unlike fetch, it sends whatever Host header it is given. */
export async function send(url, { body = undefined, via = request, ...options } = {}) {
  const [response] = await once(via(url, { agent: false, ...options }).end(body), 'response');
  return response;
}

/** Collects a stream's events until it is closed. */
export async function openStream(url, options = {}) {
  const response = await send(url, options);
  const stream = { status: response.statusCode, events: [], isClosed: false, close: () => response.destroy() };
  let unread = '';
  response.setEncoding('utf8').on('data', (chunk) => {
    const frames = (unread + chunk).split('\n\n');
    unread = frames.pop();
    for (const frame of frames) {
      const [, event, data] = /^event: (\w+)\ndata: (.*)$/.exec(frame);
      stream.events.push({ event, data: JSON.parse(data) });
    }
  });
  response.on('error', () => undefined).on('close', () => (stream.isClosed = true));
  return stream;
}

export const lastSnapshot = (stream) => stream.events.findLast(({ event }) => event === 'snapshot')?.data;
export const bearer = (token) => ({ Authorization: `Bearer ${token}` });
