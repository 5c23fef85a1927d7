import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

export const INPUT_TOKENS = 10_000;

const usageOf = (input, output) => ({ prompt_tokens: input, completion_tokens: output, total_tokens: input + output });

const toolCall = (name, given) => ({ name, arguments: JSON.stringify(given) });
/** A step that takes the worker no time, and is never the same twice. */
export const quickStep = () => toolCall('todo', { todos: [{ id: '1', content: randomUUID(), status: 'pending' }] });
export const finishCard = () => toolCall('kanban_complete', { summary: 'Done.' });
export const delegate = (cardId, count) =>
  toolCall('delegate_task', {
    tasks: Array.from({ length: count }, (_, index) => ({ goal: `be subagent ${index} of ${cardId}` })),
  });

/**
 * A model behind OpenAI's chat API. `script(cardId, calls, agent)` gives an agent's next step: a command to run, one of the
 * tools above, or null to end its turn. `agent` is the card's id, or names a subagent. `calls` records each request of an agent,
 * with its messages. Only steps cost tokens.
 */
export async function modelServer(script, { delayMs = 1200 } = {}) {
  const calls = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST' || !request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    const { messages, tools, stream } = await json(request);
    const prompt = tools ? JSON.stringify(messages.filter(({ role }) => role === 'user')) : '';
    const [, subagent, cardId] = /(?:work kanban task|be (subagent \d+) of) (t_\w+)/.exec(prompt) ?? [];
    const hasFinished = messages.some(({ tool_calls }) => tool_calls?.[0].function.name === 'kanban_complete');
    let step = null;
    if (cardId && !hasFinished) {
      const agent = subagent ? `${subagent} of ${cardId}` : cardId;
      calls.push({ cardId, agent, at: Date.now(), text: JSON.stringify(messages.slice(-4)) });
      if (delayMs) await sleep(delayMs);
      step = await script(cardId, calls.length, agent);
    }
    const tool = typeof step === 'string' ? toolCall('terminal', { command: step }) : step;
    const call = { index: 0, id: `call_${randomUUID()}`, type: 'function', function: tool };
    const message = { role: 'assistant', ...(tool ? { content: null, tool_calls: [call] } : { content: 'Done.' }) };
    const usage = tool ? usageOf(INPUT_TOKENS, 100) : usageOf(0, 0);

    const answer = (choice, more) =>
      JSON.stringify({ id: 'reply', model: 'scripted', created: 0, choices: [{ index: 0, ...choice }], ...more });
    const finish_reason = tool ? 'tool_calls' : 'stop';
    if (!stream)
      return response.setHeader('Content-Type', 'application/json').end(answer({ message, finish_reason }, { usage }));
    const chunks = [answer({ delta: message }), answer({ delta: {}, finish_reason }, { usage }), '[DONE]'];
    return response
      .setHeader('Content-Type', 'text/event-stream')
      .end(chunks.map((chunk) => `data: ${chunk}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    calls,
    callsOf: (cardId) => calls.filter((call) => call.cardId === cardId),
  };
}
