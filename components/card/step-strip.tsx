import { Ago } from '@/components/ui/time';
import type { CardActivity } from '@/lib/contract/actions';
import { sumOf } from '@/lib/util/collections';
import { dollars, number, plural, tokens } from '@/lib/util/format';
import type { ReactNode } from 'react';

/** They differ in height as well as in colour. */
const KINDS = {
  new: { name: 'new', look: 'bg-bar-good h-5' },
  repeat: { name: 'repeated', look: 'bg-watch-fill h-2.5' },
  waiting: { name: 'waiting', look: 'bg-edge h-1' },
} as const;

function spentText({ tokensSince, usdSince }: NonNullable<CardActivity['lastNew']>): string {
  if (tokensSince === null) return 'spend since then unknown';
  if (tokensSince === 0) return 'nothing spent since';
  return `about ${usdSince ? `${dollars(usdSince)} and ` : ''}${tokens(tokensSince)} tokens since`;
}

/** A run's latest steps from left to right, so that it shows where the new ones stopped. */
export function StepStrip({ strip, lastNew }: Pick<CardActivity, 'strip' | 'lastNew'>): ReactNode {
  const totals = Object.entries(KINDS)
    .map(([kind, shown]) => ({ ...shown, steps: sumOf(strip, (part) => (part.kind === kind ? part.steps : 0)) }))
    .filter(({ steps }) => steps > 0);
  const all = sumOf(totals, ({ steps }) => steps);
  return (
    <div className="grid gap-1.5 border-b px-4 py-2.5 text-[13px]">
      {lastNew && (
        <p>
          Last did something new <Ago at={lastNew.at} /> · {spentText(lastNew)}
        </p>
      )}
      <div
        role="img"
        aria-label={`Its last ${plural(all, 'step')}: ${totals.map(({ steps, name }) => `${number(steps)} ${name}`).join(', ')}`}
        className="flex h-5 items-end gap-px"
      >
        {strip.map(({ kind, steps }, index) => (
          <span
            key={index}
            title={`${number(steps)} ${KINDS[kind].name}`}
            style={{ flexGrow: steps }}
            className={`min-w-0.5 basis-0 rounded-xs ${KINDS[kind].look}`}
          />
        ))}
      </div>
      <p className="note flex flex-wrap items-baseline gap-x-3" aria-hidden>
        <span className="grow">Last {plural(all, 'step')}, oldest on the left</span>
        {totals.map(({ name, look, steps }) => (
          <span key={name}>
            <span className={`mr-1 inline-block max-h-3 w-2 ${look}`} />
            {number(steps)} {name}
          </span>
        ))}
      </p>
    </div>
  );
}
