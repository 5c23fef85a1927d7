import { words, type Row } from '@/lib/hermes/cells';
import { redact } from '@/lib/util/redact';

export type HandoffQuestion = 'changed' | 'verified' | 'retry' | 'risk';

export interface Handoff {
  answered: HandoffQuestion[];
  changedFiles: string[];
}

const MAX_FILES = 200;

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
