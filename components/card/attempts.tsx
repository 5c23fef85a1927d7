import { RunsButton } from '@/components/runs/runs-button';
import { Evidence } from '@/components/ui/evidence';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { serverNow, useTimed } from '@/lib/client/clock';
import { dateAndTime } from '@/lib/client/dates';
import type { Attempt, CardView } from '@/lib/contract/cards';
import type { LinkMethod } from '@/lib/hermes/facts';
import { endingText, isLost } from '@/lib/rules/runs/endings';
import { stretchesOf } from '@/lib/rules/runs/stretches';
import {
  baselineText,
  costText,
  coverageText,
  sourcesText,
  stakeText,
  totalOf,
  usdText,
} from '@/lib/rules/spend/wording';
import { duration, number, plural, tokens } from '@/lib/util/format';
import { clsx } from 'clsx';
import type { ReactNode } from 'react';

const LINKS: Record<LinkMethod, string> = {
  event: 'session named by the gateway',
  metadata: 'session named by the worker',
  prompt: 'session matched by prompt and time',
  guess: 'session guessed',
};

function Timeline({ run, longest, now }: { run: Attempt; longest: number; now: number }): ReactNode {
  const endedAt = run.endedAt ?? now;
  const stretches = stretchesOf(run.startedAt, run.beats, endedAt);
  const longestGap = Math.max(0, ...stretches.map(({ isGap, from, to }) => (isGap ? to - from : 0)));
  // Hermes's gc removes heartbeat events and keeps the run.
  const isKnown = run.beats.length > 0 || run.lastHeartbeatAt === null;
  const beats = isKnown
    ? `${plural(run.beats.length, 'heartbeat')}${longestGap ? `, longest silence ${duration(longestGap)}` : ''}`
    : 'its heartbeats are no longer on the board';
  return (
    <>
      <div aria-hidden className="bg-sunken flex h-3 overflow-hidden rounded-sm">
        {stretches.map(({ isGap, from, to }) => (
          <div
            key={from}
            className={clsx(
              'min-w-0.5',
              isGap && isKnown
                ? 'bg-[repeating-linear-gradient(135deg,var(--watch-fill)_0_3px,transparent_3px_6px)]'
                : 'bg-bar-good',
            )}
            style={{ width: `${(100 * (to - from)) / longest}%` }}
          />
        ))}
        {run.ending && <div className={clsx('w-1 shrink-0', isLost(run.ending) ? 'bg-act-fill' : 'bg-ink')} />}
      </div>
      <p className="note">
        {[dateAndTime(run.startedAt), run.profile, `ran ${duration(endedAt - run.startedAt)}`, beats]
          .filter(Boolean)
          .join(' · ')}
      </p>
    </>
  );
}

function spendNotes({ spend }: Attempt): string {
  const { multiplier, measuredMultiplier, wave, subagents, method } = spend;
  const notes = [
    `${multiplier}× class${measuredMultiplier === null ? '' : `, measured ${measuredMultiplier.toFixed(1)}×`}`,
    wave && 'part of a wave, which counts once',
    spend.lateTokens > 0 && `${tokens(spend.lateTokens)} tokens of it after the run had ended`,
    subagents > 0 && plural(subagents, 'subagent'),
    method ? LINKS[method] : 'no session found',
    spend.isAmbiguous && 'several sessions fitted',
    spend.hasUncountedReasoning && 'its provider counts reasoning apart, so this is too low',
  ];
  return notes.filter(Boolean).join(' · ');
}

interface Numbered {
  run: Attempt;
  position: number;
}

/** Three or more retries in a row that ended alike are one line. Newest first. */
function foldAlike(numbered: Numbered[]): [Numbered, ...Numbered[]][] {
  const groups: [Numbered, ...Numbered[]][] = [];
  for (const attempt of numbered) {
    const last = groups.at(-1);
    if (last && last[0].run.ending === attempt.run.ending && last[0].run.exitCode === attempt.run.exitCode)
      last.push(attempt);
    else groups.push([attempt]);
  }
  return groups.flatMap((group) => (group.length >= 3 ? [group] : group.map((attempt): [Numbered] => [attempt])));
}

function AttemptLines({ run, position, longest, now }: Numbered & { longest: number; now: number }): ReactNode {
  return (
    <div className="grid gap-1.5">
      <div className="flex flex-wrap items-baseline gap-x-2">
        <span className="text-muted tabular-nums">#{number(position)}</span>
        <span className={clsx('font-medium', isLost(run.ending) && 'text-act')}>
          {run.ending ? endingText(run.ending, run.exitCode) : 'Running'}
        </span>
        {isLost(run.ending) && run.counted !== null && (
          <span className="note">{run.counted ? 'counted as a failure' : 'not counted by Hermes'}</span>
        )}
        <span className="ml-auto tabular-nums">{run.hadWorker ? stakeText(run.spend) : 'no worker ran'}</span>
      </div>
      {run.hadWorker && <Timeline run={run} longest={longest} now={now} />}
      {run.spend.estimatedTokens > 0 && <p className="note -mt-1">{spendNotes(run)}</p>}
      {run.summary && <p className="wrap-anywhere whitespace-pre-line">{run.summary}</p>}
      <Evidence lines={run.errorLines} />
    </div>
  );
}

function Alike({ group, longest, now }: { group: [Numbered, ...Numbered[]]; longest: number; now: number }): ReactNode {
  const [{ run, position }] = group;
  const total = totalOf(
    group.map(({ run: { spend, hadWorker } }) => ({
      ...spend,
      runs: Number(hadWorker),
      measuredRuns: Number(spend.tokens !== null),
    })),
  );
  return (
    <>
      <details>
        <summary className="target">
          <span className="text-muted tabular-nums">
            #{number(position - group.length + 1)} to #{number(position)}
          </span>{' '}
          <span className={clsx('font-medium', isLost(run.ending) && 'text-act')}>
            {run.ending && endingText(run.ending, run.exitCode)} × {number(group.length)}
          </span>
          <span className="float-right tabular-nums">
            {run.hadWorker ? `${usdText(total)}${total.usd === null ? '' : ' together'}` : 'no worker ran'}
          </span>
        </summary>
        <div className="mt-3 grid gap-4">
          {group.map((attempt) => (
            <AttemptLines key={attempt.run.id} {...attempt} longest={longest} now={now} />
          ))}
        </div>
      </details>
      <Evidence lines={run.errorLines} />
    </>
  );
}

export function Attempts({ card }: { card: CardView }): ReactNode {
  const now = useTimed(serverNow);
  const { runs, runCount, spend } = card;
  const longest = Math.max(1, ...runs.map(({ startedAt, endedAt }) => (endedAt ?? now) - startedAt));
  const numbered = runs.map((run, index) => ({ run, position: runCount - runs.length + index + 1 })).reverse();

  return (
    <Panel
      title="Attempts"
      count={runCount}
      aside={
        spend.runs > 0 &&
        `In all: ${costText(spend)}${spend.measuredRuns < spend.runs ? `, ${coverageText(spend)}` : ''}`
      }
    >
      <Rows items={foldAlike(numbered)} limit={8}>
        {(group) => (
          <li key={group[0].run.id} className="grid gap-1.5">
            {group.length > 1 ? (
              <Alike group={group} longest={longest} now={now} />
            ) : (
              <AttemptLines {...group[0]} longest={longest} now={now} />
            )}
          </li>
        )}
      </Rows>
      <Remark>
        {runCount > runs.length && (
          <>
            These are the newest {number(runs.length)}.{' '}
            <RunsButton list={{ title: 'Attempts that had a worker', filter: { board: card.board, card: card.id } }} />
            .{' '}
          </>
        )}
        Solid is steady heartbeats; hatched is silence. {sourcesText(spend.usdBySource)} {baselineText(card.baseline)}{' '}
        {card.usageProblems.join(' ')}
      </Remark>
    </Panel>
  );
}
