import { serverNow, useTimed } from '@/lib/client/clock';
import { dateAndTime } from '@/lib/client/dates';
import { resetText } from '@/lib/rules/stops/groups';
import type { ReactNode } from 'react';

export function LimitReset({ at }: { at: number }): ReactNode {
  const text = useTimed(() => resetText(at, serverNow()).trim());
  return (
    <time className="text-ink font-semibold" dateTime={new Date(at * 1000).toISOString()}>
      {text.replace(/\.$/, ` (${dateAndTime(at)}).`)}
    </time>
  );
}
