import type { Pulse } from '@/lib/contract/snapshot';
import type { ReactNode } from 'react';

function Choice({ name, value, label }: { name: string; value: string; label: string }): ReactNode {
  return (
    <label className="flex min-h-8 items-center gap-1.5">
      <input type="checkbox" name={name} value={value} className="accent-accent size-4" />
      {label}
    </label>
  );
}

/** Builds a wall's address. */
export function WallOptions({ boards }: { boards: Pulse['boards'] }): ReactNode {
  return (
    <details>
      <summary className="text-muted w-fit">Set up a wall display</summary>
      <form action="/wall" className="mt-2 flex flex-wrap items-center gap-x-4 gap-y-1">
        {boards.map(({ slug, name }) => (
          <Choice key={slug} name="board" value={slug} label={name} />
        ))}
        <Choice name="hide" value="titles" label="Hide card titles" />
        <Choice name="hide" value="money" label="Hide money" />
        <button className="button">Open the wall</button>
        <span className="note">With no board ticked, it shows them all.</span>
      </form>
    </details>
  );
}
