'use client';

import { PauseButton } from '@/components/pauses/pause-button';
import { isPaused, waveTarget } from '@/components/pauses/targets';
import { LivePage } from '@/components/shell/live-page';
import { Loaded, Skeleton } from '@/components/ui/loaded';
import { Figure, Panel } from '@/components/ui/panel';
import { serverNow, useTimed } from '@/lib/client/clock';
import { useLive } from '@/lib/client/live';
import { useFollowing } from '@/lib/client/queries';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { WaveView } from '@/lib/contract/waves';
import { MULTIPLIERS } from '@/lib/rules/spend/run-cost';
import { coverageText, lostText, totalOf, usdText } from '@/lib/rules/spend/wording';
import type { Span } from '@/lib/rules/waves/outlook';
import { unique } from '@/lib/util/collections';
import { dollars, duration, number, plural, tokens } from '@/lib/util/format';
import { withQuery } from '@/lib/util/paths';
import { lazily } from '@/components/ui/lazily';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { BlockerLine } from './blocker-line';
import { Members } from './members';
import { KIND_NAMES, MemberBar, multipleText } from './wave-parts';

const WaveGraph = lazily(() => import('./wave-graph'), Skeleton);
const Timeline = lazily(() => import('@/components/runs/timeline'), Skeleton);

const NO_OUTLOOK = {
  needs_person: 'A person must act first',
  little_history: 'This board has too few finished cards like these',
};
const spanText = (span: Span, text: (value: number) => string): string => unique(span.map(text)).join(' to ');

function Figures({ wave }: { wave: WaveView }): ReactNode {
  const { done, total, spend, lost, outlook, noOutlook } = wave;
  return (
    <section aria-label="Progress and cost" className="surface grid grid-cols-2 gap-4 p-4 lg:grid-cols-4">
      <Figure label={KIND_NAMES[wave.kind]} value={`${number(done)} of ${number(total)} done`}>
        <div className="mt-1 max-w-56">
          <MemberBar counts={wave.states} />
        </div>
      </Figure>
      <Figure label={wave.isFinished ? 'Cost' : 'Cost so far'} value={usdText(totalOf([spend]))}>
        {[
          spend.tokens && `${tokens(spend.tokens)} tokens`,
          lost.runs && lostText(lost, spend),
          spend.measuredRuns < spend.runs && coverageText(spend),
        ]
          .filter(Boolean)
          .join(' · ')}
      </Figure>
      <Figure label="Multiple of a chat" value={multipleText(wave)}>
        The nominal job is {MULTIPLIERS.multiAgent}×
      </Figure>
      {noOutlook !== 'finished' && (
        <Figure label="Left, as an estimate" value={outlook ? spanText(outlook.seconds, duration) : 'none given'}>
          {outlook &&
            `${outlook.usd ? `${spanText(outlook.usd, dollars)} more, from` : 'From'} ${plural(outlook.precedents, 'finished card')} of this board`}
          {noOutlook && NO_OUTLOOK[noOutlook]}
        </Figure>
      )}
    </section>
  );
}

function Runs({ wave: { runs }, snapshot }: { wave: WaveView; snapshot: Snapshot | undefined }): ReactNode {
  const now = useTimed(() => Math.ceil(serverNow() / 10) * 10);
  if (runs.length === 0) return null;
  const isGoing = runs.some(({ endedAt }) => endedAt === null);
  const since = runs.reduce((first, { startedAt }) => Math.min(first, startedAt), now);
  const last = runs.reduce((latest, { endedAt }) => Math.max(latest, endedAt ?? now), since);
  return (
    <Panel title="Timeline">
      <div className="border-t px-4 py-3 text-xs">
        <Timeline
          runs={runs}
          now={isGoing ? now : null}
          window={{ since, until: isGoing ? last + Math.max(1, last - since) / 5 : last }}
          liveOf={(run) => snapshot?.running.find(({ runId }) => runId === run.runId)}
        />
      </div>
    </Panel>
  );
}

export function WavePage({ board, root }: { board: string; root: string }): ReactNode {
  const live = useLive([board]);
  const query = useFollowing('GET /api/boards/{slug}/waves/{root}', { slug: board, root }, 5000);
  const [snapshot] = live.snapshots;
  const target = query.data?.isFinished === false && waveTarget(board, query.data);
  const back = (
    <Link href={withQuery('/waves', { board })} prefetch={false} className="link">
      Waves of {snapshot?.name ?? board}
    </Link>
  );
  return (
    <LivePage
      live={live}
      title={query.data?.title ?? root}
      above={back}
      controls={target && !isPaused(target, snapshot?.pauses ?? []) && <PauseButton target={target} />}
    >
      <Loaded query={query}>
        {(wave) => (
          <>
            {wave.blocker && <BlockerLine board={board} blocker={wave.blocker} snapshot={snapshot} isBoxed />}
            <Figures wave={wave} />
            {wave.links.length > 0 && (
              <div className="min-w-0 max-sm:hidden">
                <Panel title="Graph" aside={wave.longestPath.length > 1 && 'The heavy line is the longest open path'}>
                  <WaveGraph wave={wave} />
                </Panel>
              </div>
            )}
            <Runs wave={wave} snapshot={snapshot} />
            <Members wave={wave} snapshot={snapshot} />
          </>
        )}
      </Loaded>
    </LivePage>
  );
}
