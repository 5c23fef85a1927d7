import type { RunCommand } from '@/lib/contract/actions';
import { plural } from '@/lib/util/format';
import type { ReactNode } from 'react';

/** What else a stop would end. */
export function Commands({ commands }: { commands: RunCommand[] }): ReactNode {
  return (
    commands.length > 0 && (
      <div className="grid gap-1">
        <p>A stop also ends {plural(commands.length, 'command')} that it started:</p>
        <ul
          aria-label="Its commands"
          tabIndex={0}
          className="bg-sunken max-h-28 overflow-y-auto rounded-md px-2.5 py-1.5"
        >
          {commands.map(({ pid, command }) => (
            <li key={pid} className="font-mono text-xs wrap-anywhere">
              {command ?? `process ${pid}`}
            </li>
          ))}
        </ul>
      </div>
    )
  );
}
