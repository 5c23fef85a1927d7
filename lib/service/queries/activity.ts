import type { CardActivity } from '@/lib/contract/actions';
import type { Viewer } from '@/lib/contract/session';
import { lastRunIn } from '@/lib/hermes/pure/log-text';
import type { Reply, SessionTail } from '@/lib/hermes/sessions/facts';
import { readPreviews } from '@/lib/hermes/sessions/previews';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import type { Boards } from '@/lib/monitor/handle';
import { foldRepeats } from '@/lib/rules/runs/cycles';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { requireBoard, requireCard } from '@/lib/service/lookup';
import { requireOperator } from '@/lib/service/permission';
import { cut } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';

const STEPS = 30;
const STRIP_PARTS = 80;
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

function stripOf(replies: Reply[]): CardActivity['strip'] {
  const strip: CardActivity['strip'] = [];
  for (const { novelty, at } of replies.toSorted((a, b) => a.id - b.id)) {
    const kind = novelty === 'open' ? 'waiting' : novelty;
    const last = strip.at(-1);
    if (last?.kind === kind) last.steps += 1;
    else strip.push({ kind, steps: 1, firstAt: at });
  }
  return strip.slice(-STRIP_PARTS);
}

/** Tokens are priced at the run's own average, so that its prices and its plan apply. */
function lastNewOf(tails: SessionTail[], spend: RunningCard['spend'] | undefined): CardActivity['lastNew'] {
  const [latest] = tails.flatMap(({ lastNew }) => lastNew ?? []).sort((a, b) => b.at - a.at);
  if (!latest) return null;
  const { tokensSince } = latest;
  const { tokens = null, usd = null } = spend ?? {};
  const isPriced = tokensSince !== null && tokens && usd !== null;
  return { ...latest, usdSince: isPriced ? usd * Math.min(1, tokensSince / tokens) : null };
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
  // The steps must be those that the run's sentence counts.
  const judged = card.status === 'running' && board.state.assessment?.sessions.get(cardId);
  const tail = session && (typeof judged === 'object' ? judged : session.tail);
  const tails = tail ? [tail, ...tail.children] : [];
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
      ? withStateFile(session.file, (state) => new Map(replies.map((reply) => [reply.id, readPreviews(state, reply)])))
      : null;
  const previews = read instanceof Map ? read : null;
  return {
    runId: card.run?.id ?? null,
    steps: folded.map(({ lap, laps, ...step }) => ({
      ...step,
      repeats: laps,
      isRepeat: lap.every(({ novelty }) => novelty === 'repeat'),
      calls: lap.flatMap(({ id, calls }) =>
        calls.map(({ tool }, index) => ({ tool, preview: null, result: null, ...previews?.get(id)?.[index] })),
      ),
    })),
    strip: stripOf(tails.flatMap((tail) => tail.replies)),
    lastNew: lastNewOf(tails, board.state.snapshot.running.find(({ id }) => id === cardId)?.spend),
    log: showsPreviews ? logEnd(board.logTailOf(cardId)) : null,
  };
}
