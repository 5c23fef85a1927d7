// Short, redacted looks at calls and results. Nothing else of either leaves the server.
import { record, text, word } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import { cut } from '@/lib/util/format';
import { redact, redactJson } from '@/lib/util/redact';
import type { Reply } from './facts';
import { CALLS_CELL, RESULT_CELL } from './slice';
import { parsed, rawCalls } from './tool-calls';
import { withoutNotices } from './tool-results';

const PREVIEW_LENGTH = 160;
/** Far more than is shown, so that a key near the cut is still recognised. */
const REDACTED = { length: 2000, depth: 4, items: 12 };

function shortened(value: unknown, depth: number = REDACTED.depth): unknown {
  if (typeof value === 'string') return value.slice(0, REDACTED.length);
  if (typeof value !== 'object' || value === null) return value ?? null;
  if (depth === 0) return '…';
  const entries = Object.entries(value)
    .slice(0, REDACTED.items)
    .map(([key, inner]): [string, unknown] => [key.slice(0, REDACTED.length), shortened(inner, depth - 1)]);
  return Array.isArray(value) ? entries.map(([, inner]) => inner) : Object.fromEntries(entries);
}

function previewOf(value: unknown): string {
  const short = shortened(value);
  return cut(
    (typeof short === 'string' ? redact(short) : redactJson(short, 0)).replace(/\s+/g, ' ').trim(),
    PREVIEW_LENGTH,
  );
}

function previewResult(cell: unknown): string {
  const content = withoutNotices(text(cell) ?? '');
  const value = /^[[{]/.test(content) ? parsed(content) : content;
  const { output, error, exit_code: code, content: read } = record(value);
  const said = previewOf(word(output) ?? word(error) ?? word(read) ?? (output === '' ? '' : value));
  return typeof code === 'number' && code !== 0 ? `exit ${code}${said && `: ${said}`}` : said;
}

/** One for each of the reply's calls. */
export function readPreviews(
  state: Connection,
  { id, resultIds }: Reply,
): { preview: string; result: string | null }[] {
  const cellOf = (cell: string, rowId: number): unknown =>
    state.value(`SELECT ${cell} FROM {messages} WHERE id = ?`, rowId);
  return rawCalls(cellOf(CALLS_CELL, id)).map(({ input }, index) => {
    const resultId = resultIds[index] ?? null;
    return {
      preview: previewOf(word(record(input).command) ?? input),
      result: resultId === null ? null : previewResult(cellOf(RESULT_CELL, resultId)),
    };
  });
}
