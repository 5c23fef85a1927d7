import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import type { Look, Tone } from './states';

const FILLS: Record<Tone, string> = {
  paused: 'bg-accent text-on-accent',
  ok: 'bg-sunken text-ok',
  watch: 'bg-watch-fill text-black',
  act: 'bg-act-fill text-white',
  unknown: 'bg-unknown text-page',
};

export function Badge({ look: { word, icon: Icon, tone } }: { look: Look }): ReactNode {
  return (
    <span
      className={clsx(
        'inline-flex h-6 w-fit shrink-0 items-center gap-1 rounded px-1.5 text-xs font-semibold whitespace-nowrap',
        FILLS[tone],
      )}
    >
      <Icon size={14} />
      {word}
    </span>
  );
}

export function Tag({ children }: { children: ReactNode }): ReactNode {
  return (
    <span className="bg-sunken text-muted inline-block h-fit max-w-full shrink-0 truncate rounded px-1.5 py-0.5 align-middle text-xs font-medium">
      {children}
    </span>
  );
}
