import { record, text, word, type Row } from '@/lib/hermes/cells';
import type { ToolCall } from '@/lib/hermes/sessions/facts';
import { redact } from '@/lib/util/redact';
import { digest, withoutNumbers } from './likeness';

const POLLING_TOOLS = ['process', 'process_manage'];
const EDITING_TOOL = /(?:^|_)(?:write|patch|edit)(?:_|$)/;
const PLACE_KEYS = ['path', 'file_path'];
const SHORT_LENGTH = 300;
/** Longer or deeper arguments are compared as they stand. */
const COMPARED = { length: 32_000, depth: 20 };

interface RawCall {
  id: string | null;
  name: string;
  input: unknown;
  /** The arguments as the model wrote them, wrapper included. */
  source: string;
}

export function parsed(value: unknown): unknown {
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

export function rawCalls(cell: unknown): RawCall[] {
  const calls = parsed(text(cell));
  return (Array.isArray(calls) ? calls : []).flatMap((call: unknown) => {
    const id = word(record(call).id);
    const { name, arguments: given } = record(record(call).function);
    const input = parsed(given);
    const inner = name === 'tool_call' ? unwrapped(record(input)) : [];
    const real = inner.length > 0 ? inner : [{ name, arguments: input }];
    const source = typeof given === 'string' ? given : String(cell);
    return real.map((own) => ({ id, name: word(own.name) ?? '', input: parsed(own.arguments), source }));
  });
}

const withSortedKeys = (_: string, value: unknown): unknown =>
  value === record(value)
    ? Object.fromEntries(Object.entries(record(value)).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

function kindOf({ name, input }: RawCall): ToolCall['kind'] {
  if (name === 'delegate_task') return 'delegate';
  if (EDITING_TOOL.test(name)) return 'edit';
  if (POLLING_TOOLS.includes(name)) return 'poll';
  return /^\s*sleep [\d.]+[smh]?\s*$/.test(word(record(input).command) ?? '') ? 'sleep' : 'work';
}

const isDeeperThan = (depth: number, value: unknown): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => isDeeperThan(depth - 1, inner)));

function likenessOf(
  { name, input, source }: RawCall,
  isEdit: boolean,
): Pick<ToolCall, 'signature' | 'shape' | 'isShort'> {
  if (source.length > COMPARED.length || isDeeperThan(COMPARED.depth, input)) {
    const signature = digest(name, typeof input === 'string' ? input : source);
    return { signature, shape: signature, isShort: false };
  }
  const exact = JSON.stringify(input ?? null, withSortedKeys);
  const loose = isEdit
    ? JSON.stringify(input ?? null, (key, value: unknown) =>
        PLACE_KEYS.includes(key) && typeof value === 'string' ? withoutNumbers(value) : withSortedKeys(key, value),
      )
    : withoutNumbers(exact);
  const signature = digest(name, exact);
  return { signature, shape: loose === exact ? signature : digest(name, loose), isShort: exact.length <= SHORT_LENGTH };
}

/** The calls in a `tool_calls` cell. A model can put anything in a name, and names go to every viewer. */
export function decodeCalls(cell: unknown): ToolCall[] {
  return rawCalls(cell).map((call) => {
    const kind = kindOf(call);
    return {
      id: call.id,
      tool: /^[\w.:-]{1,64}$/.test(call.name) && redact(call.name) === call.name ? call.name : 'an unknown tool',
      kind,
      ...likenessOf(call, kind === 'edit'),
    };
  });
}
