import { Figure, Panel, Remark } from '@/components/ui/panel';
import { Select } from '@/components/ui/select';
import type { SpendReport } from '@/lib/contract/spend';
import { MULTIPLIERS } from '@/lib/rules/spend/run-cost';
import { baselineText } from '@/lib/rules/spend/wording';
import { sizeFor } from '@/lib/rules/waves/sizing';
import { dollars, duration, number, plural, tokens } from '@/lib/util/format';
import { useState, type ReactNode } from 'react';

const MOST_WORKERS = 500;

export function SizingPanel({ report: { sizing, baseline, byProfile } }: { report: SpendReport }): ReactNode {
  const [typed, setTyped] = useState('4');
  const [chosen, choose] = useState<string | null>(null);
  const profiles = byProfile.flatMap(({ name }) => name ?? []);
  const profile = chosen ?? profiles[0] ?? '';
  const workers = /^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= MOST_WORKERS ? Number(typed) : null;
  const worth = byProfile.find(({ name }) => name === profile)?.worth;
  const size = workers === null ? null : sizeFor(workers, worth, sizing, baseline);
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
          <Figure label="Dollars" value={size.usd === null ? 'no price' : dollars(size.usd)}>
            {size.usd !== null && (size.cards ? 'Measured, from the same cards' : 'Estimated, at your average price')}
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
