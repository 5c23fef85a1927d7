import type { ReactNode } from 'react';
import { VERDICT_LOOKS } from '@/components/ui/states';
import type { Live } from '@/lib/client/live';

/** The tab's title and icon carry the verdict. */
export function VerdictTab({ live, name }: { live: Live; name: string }): ReactNode {
  const word = live.isStale ? 'Stale' : VERDICT_LOOKS[live.verdict].word;
  return (
    <>
      <title>{`${live.isLoading ? '' : `${word.toUpperCase()} · `}${name} · Lapsewatch`}</title>
      <link rel="icon" href={`/icons/${live.verdict}.svg`} />
    </>
  );
}
