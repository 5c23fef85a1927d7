import { Figure, Panel, Remark } from '@/components/ui/panel';
import { Select } from '@/components/ui/select';
import type { SpendReport } from '@/lib/contract/spend';
import { MULTIPLIERS, type PricingState } from '@/lib/rules/spend/run-cost';
import { baselineText, usdText } from '@/lib/rules/spend/wording';
import { sizeFor } from '@/lib/rules/waves/sizing';
import { duration, number, plural, tokens } from '@/lib/util/format';
import { useState, type ReactNode } from 'react';

const MOST_WORKERS = 500;

const PRICE_NOTES: Record<PricingState, string> = {
  priced: 'Estimated, at your average price',
  partial: 'A lower bound: some of those cards have no full price',
  included: 'This profile’s work is included in a plan',
  unpriced: 'This profile’s model has no price',
  unmeasured: 'There is no priced work to go by',
};

export function SizingPanel({ report: { sizing, baseline, byProfile } }: { report: SpendReport }): ReactNode {
  const [typed, setTyped] = useState('4');
  const [chosen, choose] = useState<string | null>(null);
  const profiles = byProfile.flatMap(({ name }) => name ?? []);
  const profile = chosen ?? profiles[0] ?? '';
  const workers = /^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= MOST_WORKERS ? Number(typed) : null;
  const past = byProfile.find(({ name }) => name === profile);
  const worth = past?.worth;
  const size = workers === null ? null : sizeFor(workers, past, sizing, baseline);
  const basis = size?.cards
    ? `Measured: the mean of ${plural(size.cards, 'finished card')}, with retries`
    : `Estimated: ${MULTIPLIERS.agent}× a chat each`;
  return (
    <Panel title="Size a wave before spawning it" aside="From the last 90 days">
      <div className="flex flex-wrap items-center gap-2 border-t px-4 py-3">
        <input
          aria-label="Workers"
          type="number"
          min={1}
          max={MOST_WORKERS}
          className="field w-20"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {profiles.length > 0 ? (
          <>
            workers of{' '}
            <Select label="Profile" value={profile} options={profiles.map((name) => [name, name])} onChange={choose} />
          </>
        ) : (
          'workers'
        )}
      </div>
      {size ? (
        <div className="grid grid-cols-2 gap-4 px-4 pb-3">
          <Figure label="Tokens" value={tokens(size.tokens)}>
            {basis}
          </Figure>
          <Figure label="Dollars" value={usdText(size)}>
            {size.pricing === 'priced' && size.cards > 0 ? 'Measured, from the same cards' : PRICE_NOTES[size.pricing]}
          </Figure>
          <Figure label="Multiple of a chat" value={`${number(size.tokens / baseline.chatTokens)}×`}>
            {size.cards ? 'Measured' : 'Estimated'}; the nominal job is {MULTIPLIERS.multiAgent}×
          </Figure>
          {worth?.medianSeconds != null && (
            <Figure label="Time, if all run at once" value={duration(worth.medianSeconds)}>
              Measured: the median card. The slowest will take longer
            </Figure>
          )}
        </div>
      ) : (
        <p role="status" className="px-4 pb-3">
          Give a whole number from 1 to {MOST_WORKERS}.
        </p>
      )}
      <Remark>{baselineText(baseline)} If the work needs one shared context, give it to one agent.</Remark>
    </Panel>
  );
}
