import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Evidence } from '@/components/ui/evidence';
import { Rows } from '@/components/ui/rows';
import { dateAndTime } from '@/lib/client/dates';
import type { AuditEntry } from '@/lib/contract/audit';
import { whatHappened } from '@/lib/contract/audit-words';
import type { Pulse } from '@/lib/contract/snapshot';
import type { ReactNode } from 'react';

export function AuditList({ entries, boards }: { entries: AuditEntry[]; boards?: Pulse['boards'] }): ReactNode {
  return (
    <Rows items={entries} limit={boards ? Infinity : 5}>
      {(entry) => (
        <li key={entry.id ?? `${entry.board} ${entry.eventId} ${entry.at}`} className="grid gap-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <time className="note">{dateAndTime(entry.at)}</time>
            {boards && entry.cardId && (
              <CardLink board={entry.board} id={entry.cardId} title={entry.title ?? entry.cardId} />
            )}
            {boards && boards.length > 1 && (
              <Tag>{boards.find(({ slug }) => slug === entry.board)?.name ?? entry.board}</Tag>
            )}
          </div>
          <p>{whatHappened(entry)}</p>
          {entry.note && <p className="border-l-2 pl-2 wrap-anywhere whitespace-pre-line">{entry.note}</p>}
          {entry.priorReason && (
            <p className="text-muted text-[13px] wrap-anywhere">
              {entry.action === 'unblock' && 'Before: '}
              {entry.priorReason}
            </p>
          )}
          <Evidence lines={entry.priorError ? [entry.priorError] : []} />
        </li>
      )}
    </Rows>
  );
}
