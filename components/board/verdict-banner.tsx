import { Badge } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Callout } from '@/components/ui/panel';
import { TONE_BOX, TONE_TEXT, VERDICT_LOOKS } from '@/components/ui/states';
import { Elapsed } from '@/components/ui/time';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { Condition } from '@/lib/rules/verdict/verdict';
import { number, plural } from '@/lib/util/format';
import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { Acknowledge } from './acknowledge';

function ConditionRow({ board, condition }: { board: string; condition: Condition }): ReactNode {
  const { severity, text, card, since } = condition;
  return (
    <li className="flex min-h-8 flex-wrap items-center gap-x-2 gap-y-1">
      <Badge look={VERDICT_LOOKS[severity]} />
      <span>{text}</span>
      {card && <CardLink board={board} {...card} />}
      {since !== undefined && (
        <span className="note">
          for <Elapsed since={since} />
        </span>
      )}
      <Acknowledge board={board} condition={condition} />
    </li>
  );
}

export function BackfillProgress({ backfill: { isCopying, runsLeft, runs } }: Pick<Snapshot, 'backfill'>): ReactNode {
  if (!isCopying && runsLeft === 0) return null;
  return (
    <label className="note flex flex-wrap items-center gap-2">
      <progress className="accent-accent" {...(!isCopying && { value: runs - runsLeft, max: runs })} />
      {isCopying ? 'Reading the board’s history.' : `Measuring past runs: ${number(runsLeft)} to go.`} Totals are too
      low until that ends.
    </label>
  );
}

export function VerdictBanner({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const { slug, verdict, headline, conditions, conditionsTotal, problems } = snapshot;
  const { icon: Icon, word } = VERDICT_LOOKS[verdict];
  return (
    <>
      <section aria-label="Verdict" className={clsx('flex gap-3 rounded-lg border px-4 py-3', TONE_BOX[verdict])}>
        <Icon size={28} className={clsx('shrink-0', TONE_TEXT[verdict])} />
        <div className="min-w-0 grow">
          <p role="status" className="text-lg font-semibold">
            <span className={clsx('mr-1.5 uppercase', TONE_TEXT[verdict])}>{word}</span> {headline}
          </p>
          {conditions.length > 0 && (
            <details>
              <summary className="text-muted w-fit py-0.5">
                {plural(conditionsTotal, 'reason')} for this verdict
              </summary>
              <ul className="mt-1 grid gap-1">
                {conditions.map((condition) => (
                  <ConditionRow key={condition.key} board={slug} condition={condition} />
                ))}
                {conditionsTotal > conditions.length && (
                  <li className="note">And {number(conditionsTotal - conditions.length)} more.</li>
                )}
              </ul>
            </details>
          )}
        </div>
      </section>
      {problems.map(({ code, message }) => (
        <Callout key={`${code} ${message}`} tone={verdict === 'unknown' ? verdict : 'watch'}>
          {message}
        </Callout>
      ))}
      <BackfillProgress backfill={snapshot.backfill} />
    </>
  );
}
