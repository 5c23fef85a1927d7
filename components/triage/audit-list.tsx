import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Rows } from '@/components/ui/rows';
import { dateAndTime } from '@/lib/client/dates';
import type { AuditEntry } from '@/lib/contract/audit';
import type { ReactNode } from 'react';
import { Evidence } from './stopped-row';

function whatHappened({ result, actor, name, detail }: AuditEntry): string {
  const who = name ? `${name} (${actor})` : actor;
  const sentences: Record<AuditEntry['result'], string> = {
    unblocked: `${who} unblocked it, and it went to ${detail}.`,
    done: `${who}: ${detail}`,
    failed: `${who}: ${detail}`,
    pending: `${who} asked to unblock it. The board has not yet confirmed that.`,
    refused: `${who} asked to unblock it, and was refused. ${detail}`,
    not_applied: `${who} asked to unblock it, but the write never reached the board.`,
    elsewhere: 'Unblocked outside Lapsewatch. Hermes does not record by whom.',
  };
  return sentences[result];
}

export function AuditList({ entries, showsCards }: { entries: AuditEntry[]; showsCards: boolean }): ReactNode {
  return (
    <Rows items={entries} limit={50}>
      {(entry) => (
        <li key={entry.id ?? `${entry.board} ${entry.eventId} ${entry.at}`} className="grid gap-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <time className="note">{dateAndTime(entry.at)}</time>
            {showsCards && <CardLink board={entry.board} id={entry.cardId} title={entry.title ?? entry.cardId} />}
            {showsCards && <Tag>{entry.board}</Tag>}
          </div>
          <p>{whatHappened(entry)}</p>
          {entry.note && <p className="border-l-2 pl-2 wrap-anywhere whitespace-pre-line">{entry.note}</p>}
          {entry.priorReason && <p className="text-muted text-[13px] wrap-anywhere">Before: {entry.priorReason}</p>}
          <Evidence lines={entry.priorError ? [entry.priorError] : []} />
        </li>
      )}
    </Rows>
  );
}
