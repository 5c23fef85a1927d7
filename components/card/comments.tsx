import { usePaging } from '@/lib/client/paging';
import { More } from '@/components/ui/more';
import { Panel } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Ago } from '@/components/ui/time';
import { usePages } from '@/lib/client/queries';
import type { CardView } from '@/lib/contract/cards';
import type { ReactNode } from 'react';

export function Comments({ card: { board, id, comments, olderComments } }: { card: CardView }): ReactNode {
  const query = usePages('GET /api/boards/{slug}/cards/{id}/comments', { slug: board, id });
  const showMore = usePaging(query);
  const loaded = query.data?.pages.flatMap((page) => page.comments) ?? comments.toReversed();
  const older = (
    <More query={query} onClick={showMore}>
      Load older comments
    </More>
  );
  return (
    <Panel title="Comments" count={comments.length + olderComments} aside="Newest first">
      <Rows items={loaded} limit={10} foot={older}>
        {({ id: key, author, body, at }) => (
          <li key={key}>
            <p className="note">
              <span className="text-ink font-medium">{author}</span> · <Ago at={at} />
            </p>
            <p dir="auto" className="wrap-anywhere whitespace-pre-wrap">
              {body}
            </p>
          </li>
        )}
      </Rows>
    </Panel>
  );
}
