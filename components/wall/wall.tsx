'use client';

import { VerdictTab } from '@/components/shell/verdict-tab';
import { RISK_LOOKS, VERDICT_LOOKS } from '@/components/ui/states';
import { serverNow, useTimed } from '@/lib/client/clock';
import { clockTime } from '@/lib/client/dates';
import { useLive, type Live } from '@/lib/client/live';
import { useSession } from '@/lib/client/session';
import { useWakeLock } from '@/lib/client/wake-lock';
import { wallContent, type Hides, type WallRow } from '@/lib/rules/verdict/wall';
import { countdown, duration, number } from '@/lib/util/format';
import { WifiOff } from 'lucide-react';
import type { ReactNode } from 'react';

function Row({
  row: { tone, text, board, since, deadline },
  showsBoard,
}: {
  row: WallRow;
  showsBoard: boolean;
}): ReactNode {
  const { icon: Icon, word } = tone === 'ok' ? RISK_LOOKS.ok : VERDICT_LOOKS[tone];
  const time = useTimed(() => {
    const now = serverNow();
    if (deadline !== undefined) return deadline > now ? `in ${countdown(deadline - now)}` : 'due now';
    return since === undefined ? '' : `for ${duration(now - since)}`;
  });
  return (
    <li data-tone={tone}>
      <Icon role="img" aria-label={word} />
      <span className="wall-text truncate">{text}</span>
      <span className="wall-board truncate">{showsBoard && board}</span>
      <span className="wall-time">{time}</span>
    </li>
  );
}

function Footer({ live, more, lesser }: { live: Live; more: number; lesser: number }): ReactNode {
  const { isDemo, frozenAt } = useSession().info;
  const age = useTimed(live.ageSeconds);
  const clock = useTimed(() => (live.isLoading ? '' : clockTime(serverNow())));
  const facts = [
    isDemo && 'Demo',
    frozenAt !== null && 'Clock frozen',
    age === null ? 'No data' : `Read ${duration(age)} ago`,
    clock,
  ];
  return (
    <div className="flex justify-between gap-[3vmin] px-[2.5vmin]">
      <span className="shrink-0 font-bold text-white">
        {more > 0 && `+${number(more)} more`}
        {lesser > 0 && ` (${number(lesser)} to watch)`}
      </span>
      <span className="truncate">{facts.filter(Boolean).join(' · ')}</span>
    </div>
  );
}

export function Wall({ boards, hides }: { boards: string[]; hides: Hides }): ReactNode {
  const live = useLive(boards, true);
  useWakeLock();
  const { sentence, figures, rows, more, lesser } = wallContent(live.snapshots, live.missing, hides);
  const { icon, word } = VERDICT_LOOKS[live.verdict];
  const Icon = live.isStale ? WifiOff : icon;
  const verdict = live.verdict === 'ok' || live.verdict === 'unknown' ? sentence : `${word.toUpperCase()}: ${sentence}`;
  return (
    <main className="wall" data-stale={live.isStale || undefined}>
      <VerdictTab live={live} name="Wall" />
      <h1 className="wall-verdict" data-tone={live.isLoading ? 'ok' : live.verdict} aria-live="polite">
        <Icon />
        {live.isStale ? 'STALE: server not answering' : live.isLoading ? 'Connecting' : verdict}
      </h1>
      <dl className="wall-figures">
        {figures.map(({ label, value }) => (
          <div key={label} className="flex flex-col-reverse justify-end">
            <dt className="-mt-[1.5vmin] truncate">{label}</dt>
            <dd className="truncate" data-words={value === null || undefined}>
              {value ?? 'not reported'}
            </dd>
          </div>
        ))}
      </dl>
      <div className="grid min-h-0">
        {rows.length === 0 && live.verdict === 'ok' ? (
          <p className="self-center text-center text-[5vmin]">Nothing is running.</p>
        ) : (
          <ul className="wall-rows">
            {rows.map((row) => (
              <Row key={row.key} row={row} showsBoard={live.snapshots.length !== 1 || live.missing.length > 0} />
            ))}
          </ul>
        )}
      </div>
      <Footer live={live} more={more} lesser={lesser} />
    </main>
  );
}
