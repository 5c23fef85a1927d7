import { words, type Row } from '@/lib/hermes/cells';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';

export type HandoffQuestion = 'changed' | 'verified' | 'retry' | 'risk';

export interface Handoff {
  answered: HandoffQuestion[];
  changedFiles: string[];
}

const MAX_FILES = 200;
const LINE_LENGTH = 240;
const NO_RISK =
  /^[\s\p{P}]*(?:(?:none|nothing|nil|no|n\/?a|null|false)(?: (?:known|open|residual|remaining|identified|found|noted|risks?))*)?[\s\p{P}]*$/iu;

const KEYS: [HandoffQuestion, string[]][] = [
  ['changed', ['changed_files']],
  ['verified', ['verification', 'tests_run']],
  ['retry', ['dependencies', 'blocked_reason', 'retry_notes']],
  ['risk', ['residual_risk']],
];

/** An empty list says "none", which answers every question but how the work was verified. */
function isAnswer(question: HandoffQuestion, value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0 || question !== 'verified';
  return typeof value === 'string' ? value.trim() !== '' : Boolean(value);
}

export function readHandoff(metadata: Row): Handoff {
  const files = words(metadata.changed_files).flatMap((entry) => entry.split(/[,\n]/));
  return {
    answered: KEYS.filter(([question, keys]) => keys.some((key) => isAnswer(question, metadata[key]))).map(([q]) => q),
    changedFiles: files
      .flatMap((file) => file.trim().replace(/^\.\//, '') || [])
      .slice(0, MAX_FILES)
      .map(redact),
  };
}

/** Masked before it is cut, since half a key is no longer recognised. */
export function firstLineOf(text: string): string | null {
  const line = /\S.*/.exec(text)?.[0].trimEnd();
  return line ? cut(redact(line), LINE_LENGTH) : null;
}

/** The risks that a worker left open, on one line. Null if it named none, or wrote that there are none. */
export function readRisk({ residual_risk: given }: Row): string | null {
  const risks = (Array.isArray(given) ? given : [given])
    .flatMap((risk: unknown) =>
      typeof risk === 'object' && risk ? words(Object.values(risk)).join(': ') : words(risk),
    )
    .filter((risk) => !NO_RISK.test(risk.slice(0, LINE_LENGTH)));
  return firstLineOf(risks.join('; ').slice(0, 4000));
}
