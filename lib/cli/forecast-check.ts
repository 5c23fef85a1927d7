import type { BoardControls } from '@/lib/monitor/handle';
import { contradictionProblem, recordText } from '@/lib/rules/self-check/findings';
import { peekSelfCheck } from '@/lib/store/self-checks';
import type { Store } from '@/lib/store/store';
import { messageOf } from '@/lib/util/format';
import type { Check } from './set-up-checks';

/** Only a server watches losses happen, so this is read from its store. */
export function forecastCheck(
  { slug, file, state: { context } }: BoardControls,
  fresh: Store,
  dataDir: string,
): Check[] {
  if (!context) return [];
  const name = `Forecast on ${slug}`;
  try {
    const record = peekSelfCheck(fresh, dataDir, file, context.now);
    const fix = contradictionProblem(record, context)?.message;
    return [{ name, found: recordText(record), fix, isNote: record.watched === 0 }];
  } catch (error) {
    return [
      { name, found: 'its record cannot be read', fix: `Look at the data folder, ${dataDir}: ${messageOf(error)}.` },
    ];
  }
}
