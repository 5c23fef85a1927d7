import { record, text, word, type Row } from '@/lib/hermes/cells';
import type { ToolCall } from '@/lib/hermes/sessions/facts';
import { cut } from '@/lib/util/format';
import { redact, redactJson } from '@/lib/util/redact';
import { createHash } from 'node:crypto';

const POLLING_TOOLS = ['process', 'process_manage'];
const PREVIEW_LENGTH = 160;
/** Far more than is shown, so that a key near the cut is still recognised. */
const REDACTED_LENGTH = 2000;

interface RawCall {
  id: string | null;
  name: string;
  input: unknown;
}

function parsed(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** From 0.22 some tools are wrapped in one of Hermes's own. `calls` is a list, one call or JSON of either, or is left out. */
function unwrapped(input: Row): Row[] {
  return [parsed(input.calls) ?? input]
    .flat()
    .map(record)
    .filter(({ name }) => word(name));
}

function rawCalls(cell: unknown): RawCall[] {
  const calls = parsed(text(cell));
  return (Array.isArray(calls) ? calls : []).flatMap((call: unknown) => {
    const id = word(record(call).id);
    const { name, arguments: given } = record(record(call).function);
    const input = parsed(given);
    const inner = name === 'tool_call' ? unwrapped(record(input)) : [];
    const real = inner.length > 0 ? inner : [{ name, arguments: input }];
    return real.map((own) => ({ id, name: word(own.name) ?? '', input: parsed(own.arguments) }));
  });
}

const withSortedKeys = (_: string, value: unknown): unknown =>
  value === record(value)
    ? Object.fromEntries(Object.entries(record(value)).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

function kindOf({ name, input }: RawCall): ToolCall['kind'] {
  if (name === 'delegate_task') return 'delegate';
  if (POLLING_TOOLS.includes(name)) return 'poll';
  return /^\s*sleep [\d.]+[smh]?\s*$/.test(word(record(input).command) ?? '') ? 'sleep' : 'work';
}

/** The calls in a `tool_calls` cell. A model can put anything in a name, and names go to every viewer. */
export function decodeCalls(cell: unknown): ToolCall[] {
  return rawCalls(cell).map((call) => ({
    id: call.id,
    tool: /^[\w.:-]{1,64}$/.test(call.name) && redact(call.name) === call.name ? call.name : 'an unknown tool',
    signature: createHash('sha1')
      .update(JSON.stringify([call.name, call.input], withSortedKeys))
      .digest('base64'),
    kind: kindOf(call),
  }));
}

/** A short, redacted look at each call's arguments. */
export function previewCalls(cell: unknown): string[] {
  return rawCalls(cell).map(({ input }) => {
    const shortened: unknown = JSON.parse(
      JSON.stringify(input ?? null, (_, value: unknown) =>
        typeof value === 'string' ? value.slice(0, REDACTED_LENGTH) : value,
      ),
    );
    const command = word(record(shortened).command);
    return cut((command === null ? redactJson(shortened, 0) : redact(command)).replace(/\s+/g, ' '), PREVIEW_LENGTH);
  });
}
