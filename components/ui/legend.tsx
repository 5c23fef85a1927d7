import clsx from 'clsx';
import type { ReactNode } from 'react';

export function Legend({
  items,
  className,
}: {
  items: { name: string; color: string }[];
  className: string;
}): ReactNode {
  return (
    <ul className={clsx('mt-1 flex flex-wrap gap-x-3 gap-y-1', className)}>
      {items.map(({ name, color }) => (
        <li key={name} className="flex items-center gap-1">
          <span className="size-2.5 rounded-xs" style={{ background: color }} />
          {name}
        </li>
      ))}
    </ul>
  );
}
