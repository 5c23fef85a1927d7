import { replyText } from '@/lib/alerts/channels/hermes';
import { repliesTo, replyFor, subjectOfPause } from '@/lib/alerts/replies';
import type { ChatReply } from '@/lib/alerts/alert';
import type { AlertHost } from '@/lib/monitor/handle';
import { byWidth } from '@/lib/rules/pauses/pause';
import { scopeText } from '@/lib/rules/pauses/wording';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { conditionSentence } from '@/lib/rules/verdict/headline';
import { incidentsOn, type Incident } from '@/lib/rules/verdict/incidents';
import { worstVerdict, type Verdict } from '@/lib/rules/verdict/verdict';
import { unlessStoreFails } from '@/lib/store/faults';
import { isPresent } from '@/lib/util/collections';
import { number, plural } from '@/lib/util/format';
import { plain } from './words';

const SHOWN = 3;

const VERDICT_WORDS: Record<Verdict, string> = {
  ok: 'OK. Nothing needs you.',
  watch: 'Watch. Nothing needs you yet.',
  act: 'Act. Something needs you.',
  unknown: 'Unknown. Not everything can be seen.',
};

/** A code that could not be saved is not offered. */
export function offered({ store }: AlertHost, find: () => ChatReply[]): string[] {
  return unlessStoreFails(() => store.write(find), []).map(replyText);
}

function incidentLines(monitor: AlertHost, incident: Incident, hasTitles: boolean): string[] {
  const { card, boards, cost, text, acknowledged } = incident;
  const notes = [
    card?.id,
    boards.length > 1 ? plural(boards.length, 'board') : `board ${boards[0].slug}`,
    !hasTitles && cost?.usd && usdText(cost),
    acknowledged && `acknowledged by ${acknowledged.by}`,
  ];
  const line = `${hasTitles ? conditionSentence(incident) : text} (${notes.filter(Boolean).join(', ')}).`;
  return [plain(line), ...offered(monitor, () => repliesTo(monitor, incident))];
}

/** The pauses and held cards, less those that `told` covers, each with the reply that lets it go on. */
export function waitingLines(monitor: AlertHost, told: Incident[]): string[] {
  const paused = monitor
    .pauses()
    .toSorted(byWidth)
    .filter(({ id }) => !told.some(({ pauseId }) => pauseId === id))
    .map((pause) => ({
      line: `${scopeText(pause)}${pause.cardId ? ` (${pause.cardId})` : ''} is paused by ${pause.by}.`,
      subject: subjectOfPause(monitor, pause.id),
    }));
  const held = monitor.boards.flatMap(({ slug: board, state }) =>
    (state.assessment?.waiting ?? []).flatMap(({ id, hold, holdId }) =>
      hold && !told.some(({ kind, card }) => kind === 'guardrail_hold' && card?.id === id)
        ? {
            line: `${id} is held by ${hold.guardrail ? 'a guardrail' : hold.by}.`,
            subject: { card: { board, id, holdId } },
          }
        : [],
    ),
  );
  const all = [...paused, ...held];
  const lines = all
    .slice(0, SHOWN)
    .flatMap(({ line, subject }) => [plain(line), ...offered(monitor, () => [replyFor(monitor, 'resume', subject)])]);
  return all.length > SHOWN ? [...lines, `And ${number(all.length - SHOWN)} more paused or held.`] : lines;
}

/** The verdict, the worst incidents, what else is paused or held, and today's spend. */
export function statusLines(monitor: AlertHost, hasTitles: boolean): string[] {
  const boards = monitor.currentBoards();
  const snapshots = boards.map(({ state }) => state.snapshot);
  const incidents = incidentsOn(boards);
  const worst = incidents.slice(0, SHOWN);
  const days = snapshots.map(({ today }) => today).filter(isPresent);
  const isWhole = days.length === boards.length && !boards.some(({ freshness }) => freshness.isBackfilling);
  const spent = days.length === 0 ? 'not known' : usdText(totalOf(days));
  return [
    `Lapsewatch · ${VERDICT_WORDS[worstVerdict(snapshots.map(({ verdict }) => verdict))]}`,
    ...worst.flatMap((incident) => incidentLines(monitor, incident, hasTitles)),
    ...(incidents.length > SHOWN ? [`And ${number(incidents.length - SHOWN)} more.`] : []),
    ...waitingLines(monitor, worst),
    `Spent today: ${spent}${isWhole || days.length === 0 ? '' : ', which may be too low: not everything has been read'}.`,
  ];
}
