import { CardLink } from '@/components/ui/card-link';
import { CopyCommand } from '@/components/ui/copy-command';
import { Panel, Remark } from '@/components/ui/panel';
import { LISTED_OVERLAPS, type Overlap } from '@/lib/rules/waves/overlaps';
import { number } from '@/lib/util/format';
import { Fragment, type ReactNode } from 'react';

export default function OverlapList({ overlaps }: { overlaps: Overlap[] }): ReactNode {
  const mayBeCut = overlaps.length >= LISTED_OVERLAPS;
  return (
    <Panel title="Changes that may need reconciling" count={mayBeCut ? undefined : overlaps.length}>
      <ul className="rows">
        {overlaps.map(({ board, cards, files, moreFiles, command }, position) => (
          <li key={position} className="grid gap-2">
            <p className="wrap-anywhere">
              {cards.map(({ id, title }, index) => (
                <Fragment key={id}>
                  {index > 0 && ' and '}
                  <CardLink board={board} id={id} title={title} />
                </Fragment>
              ))}{' '}
              ran at the same time, share no child, and both changed <code className="text-xs">{files.join(', ')}</code>
              {moreFiles > 0 && ` and ${number(moreFiles)} more, which each card’s handoff lists`}.{' '}
              {command
                ? 'This adds a card that waits for both:'
                : 'A third profile could reconcile them, but this home has none.'}
            </p>
            {command && <CopyCommand command={command} />}
          </li>
        ))}
      </ul>
      {mayBeCut && (
        <Remark>
          Only {number(overlaps.length)} pairs are listed, and there may be more. Each finished card’s page lists its
          own.
        </Remark>
      )}
    </Panel>
  );
}
