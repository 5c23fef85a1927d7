import type { CardActivity } from '@/lib/contract/actions';
import type { Viewer } from '@/lib/contract/session';
import { lastRunIn } from '@/lib/hermes/pure/log-text';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { readPreviews } from '@/lib/hermes/sessions/tail';
import type { Boards } from '@/lib/monitor/handle';
import { foldRepeats } from '@/lib/rules/runs/cycles';
import { requireBoard, requireCard } from '@/lib/service/lookup';
import { requireOperator } from '@/lib/service/permission';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';

const STEPS = 30;
const LOG_LINES = 40;
const LOG_LINE_LENGTH = 300;

/** The first line may be cut in the middle of a key, and so is left out of a log that is not whole. */
function logEnd(tail: string): string {
  const lines = redact(lastRunIn(tail).text)
    .split(/[\r\n]+/)
    .slice(tail.startsWith('Query: ') || tail.length < 4000 ? 0 : 1);
  return lines
    .filter((line) => line.trim())
    .slice(-LOG_LINES)
    .map((line) => cut(line.trimEnd(), LOG_LINE_LENGTH))
    .join('\n');
}

export async function cardActivity(
  monitor: Boards,
  slug: string,
  cardId: string,
  viewer: Viewer,
): Promise<CardActivity> {
  requireOperator(viewer);
  const board = requireBoard(monitor, slug);
  const card = await requireCard(board, cardId);
  const { showsPreviews } = monitor.policy;
  const session = card.status === 'running' ? board.sessionOf(cardId) : board.lastSessionOf(cardId);
  const tails = session ? [session.tail, ...session.tail.children] : [];
  const folded = tails
    .flatMap((tail, index) =>
      foldRepeats(tail.replies, STEPS).map((step) => ({
        ...step,
        at: step.lap.at(-1)?.at ?? 0,
        isSubagent: index > 0,
      })),
    )
    .sort((a, b) => b.at - a.at)
    .slice(0, STEPS);

  const replies = folded.flatMap(({ lap }) => lap);
  const read =
    session && showsPreviews
      ? withStateFile(session.file, (state) => new Map(replies.map(({ id }) => [id, readPreviews(state, id)])))
      : null;
  const previews = read instanceof Map ? read : null;
  return {
    runId: card.run?.id ?? null,
    steps: folded.map(({ lap, laps, ...step }) => ({
      ...step,
      repeats: laps,
      calls: lap.flatMap(({ id, calls }) =>
        calls.map(({ tool }, index) => ({ tool, preview: previews?.get(id)?.[index] ?? null })),
      ),
    })),
    log: showsPreviews ? logEnd(board.logTailOf(cardId)) : null,
  };
}
