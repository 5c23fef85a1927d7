// Vendors' keys, by secretlint's recommended rules. Its engine is asynchronous but its rules for text are not, so they
// are called directly. The `browser` field of package.json keeps them out of pages, which never mask.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { MASK } from './redact-named';

type Range = readonly [start: number, end: number];

/** The little of secretlint's interface that these rules use. */
interface Rule {
  meta: { id: string };
  create: (
    context: { createTranslator: () => () => string; report: (finding: { range: Range }) => void },
    options: object,
  ) => { file: (source: { content: string; filePath: string; ext: string }) => void };
}

/** No vendor's key is shorter. */
const MAY_HOLD_KEY = /[\w+/.-]{24}/;

const found: Range[] = [];
const context = { createTranslator: () => () => '', report: ({ range }: { range: Range }) => void found.push(range) };

let scanners: ReturnType<Rule['create']>[] | undefined;

export function maskVendorKeys(text: string): string {
  if (!MAY_HOLD_KEY.test(text)) return text;
  // The rule left out would let a comment in the text switch masking off.
  scanners ??= (rules as unknown as Rule[])
    .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
    .map((rule) => rule.create(context, {}));
  const source = { content: text, filePath: 'text.txt', ext: '.txt' };
  for (const scanner of scanners) scanner.file(source);
  let masked = '';
  let position = 0;
  for (const [start, end] of found.splice(0).sort(([a], [b]) => a - b)) {
    if (start >= position) masked += text.slice(position, start) + MASK;
    position = Math.max(position, end);
  }
  return masked + text.slice(position);
}
