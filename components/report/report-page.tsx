'use client';

import { useBoardScope } from '@/components/shell/board-scope';
import { LivePage } from '@/components/shell/live-page';
import { lazily } from '@/components/ui/lazily';
import { Skeleton } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import { WindowPicker } from '@/components/ui/window-picker';
import { serverNow, useTimed } from '@/lib/client/clock';
import { awaySince } from '@/lib/client/last-visit';
import { boundsOf, useWindowChoice, WINDOW_NAMES, type WindowChoice, type WindowName } from '@/lib/client/windows';
import { useQueryState } from 'nuqs';
import { useEffect, useState, type ReactNode } from 'react';

const FRESH_SECONDS = 900;

const ReportBody = lazily(() => import('./report-body'));

/** Whatever is chosen, both of its ends go into the URL, so that a link shows the same thing tomorrow. */
function pinned(choice: WindowChoice, lastVisitAt: number | null): WindowChoice {
  const window = choice.window === 'visit' && lastVisitAt === null ? '24h' : choice.window;
  const { since, until } = boundsOf(window === 'visit' ? { window, since: lastVisitAt, until: null } : choice);
  return { window, since, until: until ?? Math.max(since, serverNow()) };
}

/** Just after a link is followed, the hook can still hold the window of the page before. The address is right. */
function inAddress(): WindowChoice | null {
  const query = new URLSearchParams(location.search);
  const [since = NaN, until = NaN] = ['since', 'until'].map((name) =>
    Number(/^\d{1,10}$/.exec(query.get(name) ?? '')?.[0]),
  );
  return since <= until ? { window: 'custom', since, until } : null;
}

export function ReportPage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  // A value that equals the usual one is left out of the URL, and only dates need no name.
  const [choice, setChoice, complaint] = useWindowChoice('custom');
  const [named] = useQueryState('window');
  const [wasOdd, setOdd] = useState(complaint !== null);
  // With one board, the home page is that board's.
  const visited = board ?? (live.allBoards.length === 1 ? (live.allBoards[0]?.slug ?? null) : null);
  const lastVisitAt = useTimed(() => (live.isLoading ? null : awaySince(visited)));
  const { since, until } = choice;

  useEffect(() => {
    if (live.isLoading || until !== null) return;
    const isUnchosen = choice.window === 'custom' && since === null;
    setChoice(inAddress() ?? pinned(isUnchosen ? { ...choice, window: 'visit' } : choice, lastVisitAt));
  });

  const choose = (chosen: WindowChoice): void => {
    setOdd(false);
    setChoice(pinned(chosen, lastVisitAt));
  };
  // A window's name is relative to now and to this reader, so someone else's link, or an old one, shows its dates.
  const isOwn =
    named === 'visit'
      ? since === lastVisitAt
      : since !== null &&
        Math.abs(boundsOf({ window: named as WindowName, since: null, until: null }).since - since) < FRESH_SECONDS;
  const window = named !== null && Object.hasOwn(WINDOW_NAMES, named) && isOwn ? (named as WindowName) : choice.window;
  const controls = (
    <div className="flex flex-wrap gap-2">
      {picker}
      <WindowPicker
        choice={{ ...choice, window }}
        onChange={choose}
        offersLastVisit={lastVisitAt !== null || window === 'visit'}
      />
    </div>
  );
  return (
    <LivePage live={live} title="Report" controls={controls}>
      {wasOdd && <Callout tone="watch">The dates in this address made no sense, so these are others.</Callout>}
      {since === null || until === null ? (
        <Skeleton />
      ) : (
        <ReportBody
          board={board}
          live={live}
          since={since}
          until={until}
          onExtend={() => choose({ window: 'custom', since, until: null })}
        />
      )}
    </LivePage>
  );
}
