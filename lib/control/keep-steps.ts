import { GUARDRAIL_ACTOR } from '@/lib/contract/audit';
import { wasKeptSince } from '@/lib/hermes/board/steered-card';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { duration } from '@/lib/util/format';
import { cardOf, LATE_CLICK, type CardPass } from './card-pass';
import { Overtaken, Setback } from './pass';

export async function driveKeep(pass: CardPass): Promise<string> {
  const { board, hands, intent } = pass;
  const { target, wish, at, actor, name } = intent;
  const runId = wish.runId ?? 0;
  const isKept = async (): Promise<boolean> => {
    if (await board.read((file) => wasKeptSince(file, runId, wish.afterEventId, at))) return true;
    if ((await cardOf(pass)).run?.id !== runId) throw new Overtaken(LATE_CLICK);
    return false;
  };
  const runNow = (): RunningCard | undefined => {
    board.refresh();
    return board.state.assessment?.running.find((run) => run.runId === runId);
  };
  pass.left = 'The run has not been kept, and can still be lost.';
  if (!(await isKept())) {
    // By a later try its worker may have beaten, or gone.
    const reason = runNow()?.keepBar;
    if (reason) throw new Overtaken(`No heartbeat was sent. ${reason}`);
    const by = actor === GUARDRAIL_ACTOR ? 'the keep guardrail' : name || actor;
    const complaint = await hands.keepRun(board, target, runId, by);
    if (!(await isKept())) throw new Setback('', complaint);
  }
  const until = runNow()?.risk.earliestAt;
  return until
    ? `Hermes cannot take it for silence for another ${duration(until - board.state.snapshot.now)}.`
    : 'The heartbeat has landed.';
}
