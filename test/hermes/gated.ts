// What the proofs of the gate share.
import { SimFile } from '@/lib/demo/sim-file';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { INPUT_TOKENS } from './model-server';

export const until = (look) => expect.poll(look, { timeout: 150_000, interval: 200 });

/** Settings under which each step costs a dollar, and work pauses at this many. */
export const budgetOf = (usd) => ({
  budget: { usd },
  guardrails: { pause: ['budget'] },
  prices: { scripted: { input: 1e6 / INPUT_TOKENS, output: 0 } },
});

/** The sessions of the profile `coder`, with the steps that Hermes has booked to each. */
export function sessionsIn(site) {
  const file = join(site.home.root, 'profiles/coder/state.db');
  if (!existsSync(file)) return [];
  const state = new SimFile(file, '', 'wal');
  try {
    return state.all(`SELECT id, input_tokens / ${INPUT_TOKENS} AS steps FROM sessions ORDER BY id`);
  } finally {
    state.db.close();
  }
}

/** Keeps the model from answering until the test opens it. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
