import { Tag } from '@/components/ui/badge';
import { CopyCommand } from '@/components/ui/copy-command';
import { Panel } from '@/components/ui/panel';
import { plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import type { SectionProps } from './scope';

export function AdvicePanel({ report: { advice }, scope }: SectionProps): ReactNode {
  if (advice.length === 0) return null;
  return (
    <Panel title="What to change">
      <ul className="rows">
        {advice.map(({ board, title, evidence, runIds, action, change }) => {
          const tag = scope.tagOf(board);
          return (
            <li key={`${board} ${title}`} className="grid gap-1 wrap-anywhere">
              <h3 className="font-medium">
                {title} {tag && <Tag>{tag}</Tag>}
              </h3>
              <p>
                {evidence}{' '}
                <button className="link" onClick={() => scope.openRuns(title, { board, runs: runIds.join(',') })}>
                  See the {plural(runIds.length, 'run')}
                </button>
              </p>
              <p className="note">{action}</p>
              <CopyCommand command={change} />
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
