import type { Verdict } from '@/lib/rules/verdict/verdict';
import { number } from '@/lib/util/format';
import { clsx } from 'clsx';
import { useId, type ReactNode } from 'react';
import { TONE_BOX, TONE_TEXT, VERDICT_LOOKS } from './states';

interface PanelProps {
  title: string;
  count?: number;
  aside?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, count, aside, children }: PanelProps): ReactNode {
  const id = useId();
  return (
    <section aria-labelledby={id} className="surface">
      <div className="flex min-h-11 flex-wrap items-center gap-x-2 gap-y-1 px-4 py-1.5">
        <h2 id={id} className="font-semibold">
          {title}
        </h2>
        {count !== undefined && <span className="text-muted tabular-nums">{number(count)}</span>}
        <div className="text-muted max-w-full text-xs sm:ml-auto">{aside}</div>
      </div>
      {children}
    </section>
  );
}

/** A line of prose in a panel: an empty state, or a footnote. */
export function Remark({ children }: { children: ReactNode }): ReactNode {
  return <p className="text-muted border-t px-4 py-3 text-[13px]">{children}</p>;
}

export function Callout({ tone, children }: { tone: Exclude<Verdict, 'ok'>; children: ReactNode }): ReactNode {
  const Icon = VERDICT_LOOKS[tone].icon;
  return (
    <div
      role={tone === 'watch' ? 'status' : 'alert'}
      className={clsx('flex gap-2 rounded-lg border px-3 py-2', TONE_BOX[tone])}
    >
      <Icon size={16} className={clsx('mt-0.5 shrink-0', TONE_TEXT[tone])} />
      <div className="min-w-0">{children}</div>
    </div>
  );
}

/** A table that scrolls sideways on a phone, by keyboard too. */
export function Table({
  label,
  columns,
  children,
}: {
  label: string;
  columns: string[];
  children: ReactNode;
}): ReactNode {
  return (
    <div role="group" aria-label={label} tabIndex={0} className="overflow-x-auto -outline-offset-2">
      <table className="figures">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Figure({
  label,
  value,
  children,
}: {
  label: string;
  value: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="min-w-0">
      <div className="note font-medium">{label}</div>
      <div className="text-2xl font-semibold tracking-tight tabular-nums">{value}</div>
      <div className="note">{children}</div>
    </div>
  );
}
