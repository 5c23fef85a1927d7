// Hermes books a stop of ours only as a scheduling, so the audit says who made it.
import type Database from '#sqlite';
import { GUARDRAIL_ACTOR } from '@/lib/contract/audit';
import type { RunKey } from '@/lib/hermes/board/history';
import type { Statements } from './statements';
import type { EndingEvidence } from '@/lib/hermes/facts';

const STOPS = `action IN ('hold', 'retry', 'reassign') AND (result IN ('pending', 'done') OR event_id IS NOT NULL)`;

export function stopEvidence(
  store: Statements,
  board: number,
  { cardId, id, startedAt }: RunKey,
): Pick<EndingEvidence, 'wasStopped' | 'byGuardrail'> | null {
  const sql = `SELECT actor FROM audit WHERE board_id = ? AND card_id = ? AND prior_run_id = ? AND at >= ? AND ${STOPS}
    ORDER BY id LIMIT 1`;
  const stop = store.get<{ actor: string }>(sql, board, cardId, id, startedAt);
  return stop ? { wasStopped: true, byGuardrail: stop.actor === GUARDRAIL_ACTOR || undefined } : null;
}

/** For runs whose evidence was kept before it named a guardrail. */
export function markGuardrailStops(db: Database.Database): void {
  db.prepare(
    `UPDATE runs SET ending = 'guardrail', evidence = json_set(evidence, '$.byGuardrail', json('true'))
     WHERE ending = 'operator' AND ? = (SELECT actor FROM audit a WHERE a.board_id = runs.board_id AND a.card_id = runs.card_id
       AND a.prior_run_id = runs.run_id AND a.at >= runs.started_at AND ${STOPS} ORDER BY a.id LIMIT 1)`,
  ).run(GUARDRAIL_ACTOR);
}
