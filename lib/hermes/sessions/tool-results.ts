import { json, text, type Row } from '@/lib/hermes/cells';
import type { ToolResult } from './facts';
import { digest, withoutNumbers, withoutTimes } from './likeness';

/** What Hermes appends to a result that it has seen before. It holds a count, so no two are alike. */
const NOTICE = /\n\n\[(?:Tool loop (?:warning|hard stop)|hermes note):/;
const WARNING_FIELD = /, "_warning": "[^"]{0,1000}"/;
/** What Hermes puts in place of such a result. */
const STUB =
  /^\s*\[(?:hermes note:|Duplicate tool output)|^\{"status": "unchanged"|^\{"error": "BLOCKED: You have (?:called|read|run) /;
const SUCCESS = /\b(?:ok|done|success\w*|created|updated|deleted|saved|sent)\b/i;
const SHORT_LENGTH = 120;
/** Times are looked for only this near either end of a result. */
const EDGE_LENGTH = 4000;

export const withoutNotices = (content: string): string =>
  (content.split(NOTICE, 1)[0] ?? '').replace(WARNING_FIELD, '');

function hasFailed(content: string, fields: Row): boolean {
  if (typeof fields.exit_code === 'number') return fields.exit_code !== 0;
  if (content.startsWith('{')) return Boolean(fields.error) || fields.success === false;
  return /^[^\n]{0,60}\berror(?::| executing)/i.test(content);
}

/** Null for a stub, which stands for whatever the same call answered last. */
export function decodeResult(cell: unknown): ToolResult | null {
  const whole = text(cell) ?? '';
  if (STUB.test(whole)) return null;
  const content = withoutNotices(whole);
  const fields = content.startsWith('{') ? json(content) : {};
  const said = typeof fields.output === 'string' ? fields.output : content;
  const tailAt = Math.max(EDGE_LENGTH, content.length - EDGE_LENGTH);
  const edges = content.slice(0, EDGE_LENGTH) + content.slice(tailAt);
  const middle = content.slice(EDGE_LENGTH, tailAt);
  return {
    signature: digest(withoutTimes(edges), middle),
    failure: hasFailed(content, fields) ? digest(withoutNumbers(edges), middle) : null,
    form: said.length > SHORT_LENGTH ? 'long' : SUCCESS.test(said) ? 'ok' : 'short',
  };
}
