import { randomInt } from 'node:crypto';
import type { Store } from './store';

/** None that looks like another. Letters and digits alternate, so that a code is never a word. */
const ALPHABETS = ['abcdefghjkmnpqrstuvwxyz', '23456789'];

/** What an alert described, as it then was. */
export interface Subject {
  pauseId?: number;
  /** With its run, the event that held it, or else the incident that must still be open. */
  card?: { board: string; id: string; runId?: number; holdId?: number; incident?: string };
  stopped?: { board: string; id: string; blockId: string }[];
}

export function subjectOfCode(store: Store, home: string, code: string): Subject | null {
  const row = store.get<{ subject: string }>('SELECT subject FROM chat_codes WHERE home = ? AND code = ?', home, code);
  return row ? (JSON.parse(row.subject) as Subject) : null;
}

/** One subject has one code, which is never given to another: they grow longer instead. Only inside `store.write`. */
export function codeFor(store: Store, home: string, subject: Subject): string {
  const text = JSON.stringify(subject);
  const known = store.get<{ code: string }>('SELECT code FROM chat_codes WHERE home = ? AND subject = ?', home, text);
  if (known) return known.code;
  let code = '';
  while (code.length < 2 || subjectOfCode(store, home, code)) {
    const alphabet = ALPHABETS[code.length % 2] ?? '';
    code += alphabet.charAt(randomInt(alphabet.length));
  }
  store.run('INSERT INTO chat_codes VALUES (?, ?, ?)', home, code, text);
  return code;
}
