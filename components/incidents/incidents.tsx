import { Pauses } from '@/components/pauses/pauses';
import { shownPauses } from '@/components/pauses/shown';
import { lazily } from '@/components/ui/lazily';
import { Remark } from '@/components/ui/panel';
import { Unfold } from '@/components/ui/rows';
import { TONE_BOX, TONE_TEXT, VERDICT_LOOKS } from '@/components/ui/states';
import { useHover, useKept } from '@/lib/client/kept';
import type { Live } from '@/lib/client/live';
import { useUnfolded } from '@/lib/client/paging';
import { useTriage } from '@/lib/client/queries';
import { incidentsOf, unlistedOf, type Incident } from '@/lib/rules/verdict/incidents';
import { sumOf, unique } from '@/lib/util/collections';
import { number, plural } from '@/lib/util/format';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { countOf } from './count';
import { Acknowledge, IncidentRow } from './incident-row';

const HeldCards = lazily(async () => (await import('@/components/triage/held-cards')).HeldCards);
const Tonight = lazily(() => import('./tonight'));

/** Beyond these, what is only to be watched waits behind a button. */
const SHOWN = { least: 5, most: 8 };

/** The worst board's headline when all is calm or unknown, unless that would speak for one board of several. */
function headlineOf({ snapshots }: Live, incidents: Incident[], held: number): string | undefined {
  if (incidents.some(({ severity }) => severity === 'unknown')) return snapshots[0]?.headline;
  if (incidents.length > 0) {
    // The rows say what is wrong, so above them goes only how much.
    const { words, lesser } = countOf(incidents, snapshots);
    return `${words}${lesser > 0 ? `, and ${plural(lesser, 'more is', 'more are')} worth watching` : ''}.`;
  }
  if (snapshots.length === 1 && shownPauses(snapshots).length === 0 && held === 0) return snapshots[0]?.headline;
  const isHalted = snapshots.some(({ dispatcher }) => dispatcher?.state === 'paused');
  const calm = snapshots.length > 1 ? `Nothing needs you on ${plural(snapshots.length, 'board')}` : 'Nothing needs you';
  const lead = held > 0 ? `${plural(held, 'held card waits', 'held cards wait')} for a person` : calm;
  return `${lead}${isHalted ? ', and Hermes is paused' : ''}.`;
}

function Headline({ verdict, text }: { verdict: Live['verdict']; text: string | undefined }): ReactNode {
  const { icon: Icon, word } = VERDICT_LOOKS[verdict];
  return (
    <p
      role="status"
      className={clsx('flex items-center gap-2.5 px-4 py-2.5 text-base font-semibold sm:text-lg', TONE_BOX[verdict])}
    >
      <Icon size={22} className={clsx('shrink-0', TONE_TEXT[verdict])} />
      <span className="min-w-0">
        <span className={clsx('mr-1 uppercase', TONE_TEXT[verdict])}>{word}</span> {text}
      </span>
    </p>
  );
}

/** The verdict and all its causes, each beside the thing to do. `isBrief` folds the causes, to make room for a search. */
export function Incidents({ live, isBrief = false }: { live: Live; isBrief?: boolean }): ReactNode {
  const { snapshots, verdict } = live;
  const all = incidentsOf(snapshots);
  // Pauses have rows of their own, which are never folded away.
  const incidents = all.filter(({ pauseId }) => pauseId === undefined);
  const [isOpen, toggle] = useUnfolded(isBrief ? 'causes' : 'incidents');
  const [isOver, hover] = useHover();
  // A guardrail's hold is an incident already.
  const held = sumOf(snapshots, ({ waiting }) => waiting.filter(({ hold }) => hold && !hold.guardrail).length);
  const triage = useTriage(
    snapshots.length === 1 ? (snapshots[0]?.slug ?? null) : null,
    held > 0 || incidents.some(({ kind }) => kind === 'credentials'),
  );
  const limit = isBrief
    ? 0
    : Math.min(SHOWN.most, Math.max(SHOWN.least, incidents.filter(({ severity }) => severity !== 'watch').length));
  const rows = useKept(isOpen ? incidents : incidents.slice(0, limit), ({ id }) => id, isOver);
  const unlisted = unlistedOf(snapshots).all;
  const notices = unique(
    snapshots.flatMap(({ problems, conditions }) =>
      problems
        .filter(({ code }) => !conditions.some(({ key }) => key === `problem:${code}`))
        .map(({ message }) => message),
    ),
  );
  if (live.isStale || snapshots.length === 0) return null;

  return (
    <>
      <section aria-label="Verdict" className={clsx('surface', verdict === 'act' && 'border-act-fill/50')}>
        <Headline verdict={verdict} text={headlineOf(live, all, held)} />
        <Pauses
          live={live}
          beside={({ id }) => {
            const own = all.find(({ pauseId }) => pauseId === id);
            return own && <Acknowledge incident={own} snapshots={snapshots} />;
          }}
        />
        <ul {...hover}>
          {rows.map(({ key, item, isGone }) => (
            <IncidentRow
              key={key}
              incident={item}
              isGone={isGone && !incidents.some(({ id }) => id === key)}
              showsBoard={snapshots.length > 1}
              snapshots={snapshots}
              group={
                item.kind === 'credentials'
                  ? triage.data?.groups.find((group) => item.key === `stopped:${group.key}`)
                  : undefined
              }
            />
          ))}
        </ul>
        {incidents.length > limit && <Unfold isOpen={isOpen} more={incidents.length - limit} onClick={toggle} />}
        {unlisted > 0 && (isOpen || incidents.length <= limit) && (
          <Remark>And {number(unlisted)} more, among the running cards.</Remark>
        )}
      </section>
      {!isBrief && (
        <>
          <HeldCards
            cards={(held > 0 && triage.data?.held.filter(({ hold }) => !hold.guardrail)) || []}
            showsBoards={snapshots.length > 1}
          />
          <Tonight snapshots={snapshots} />
          {notices.map((message) => (
            <p key={message} className="text-muted text-[13px]">
              {message}
            </p>
          ))}
        </>
      )}
    </>
  );
}
