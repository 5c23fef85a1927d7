import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

const USAGE = { prompt_tokens: 10_000, completion_tokens: 100, total_tokens: 10_100 };

/**
 * A model behind OpenAI's chat API. `script(cardId, calls)` gives the command that the card's worker should run next.
 * `calls` records each request of a worker, with its messages.
 */
export async function modelServer(script) {
  const calls = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST' || !request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    const { messages, tools, stream } = await json(request);
    const cardId = tools && /work kanban task (t_\w+)/.exec(JSON.stringify(messages))?.[1];
    let message = { role: 'assistant', content: 'A title' };
    if (cardId) {
      calls.push({ cardId, at: Date.now(), text: JSON.stringify(messages.slice(-4)) });
      await sleep(1200);
      const call = {
        index: 0,
        id: `call_${randomUUID()}`,
        type: 'function',
        function: { name: 'terminal', arguments: JSON.stringify({ command: script(cardId, calls.length) }) },
      };
      message = { role: 'assistant', content: null, tool_calls: [call] };
    }

    const answer = (choice, more) =>
      JSON.stringify({ id: 'reply', model: 'scripted', created: 0, choices: [{ index: 0, ...choice }], ...more });
    const finish_reason = cardId ? 'tool_calls' : 'stop';
    if (!stream)
      return response
        .setHeader('Content-Type', 'application/json')
        .end(answer({ message, finish_reason }, { usage: USAGE }));
    const chunks = [answer({ delta: message }), answer({ delta: {}, finish_reason }, { usage: USAGE }), '[DONE]'];
    return response
      .setHeader('Content-Type', 'text/event-stream')
      .end(chunks.map((chunk) => `data: ${chunk}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    callsOf: (cardId) => calls.filter((call) => call.cardId === cardId),
  };
}
