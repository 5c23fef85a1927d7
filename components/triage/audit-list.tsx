import { Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Evidence } from '@/components/ui/evidence';
import { Rows } from '@/components/ui/rows';
import { dateAndTime } from '@/lib/client/dates';
import { GUARDRAIL_ACTOR, WITHDRAWN, type AuditAction, type AuditEntry } from '@/lib/contract/audit';
import type { Pulse } from '@/lib/contract/snapshot';
import type { ReactNode } from 'react';

const VERBS: Record<AuditAction, [asked: string, did: string]> = {
  unblock: ['unblock it', 'unblocked it'],
  acknowledge: ['acknowledge it', 'acknowledged it'],
  nudge: ['nudge it', 'nudged it'],
  retry: ['retry it', 'retried it'],
  hold: ['hold it', 'held it'],
  release: ['release it', 'released it'],
  reassign: ['reassign it', 'reassigned it'],
  end_worker: ['end its stray worker', 'ended its stray worker'],
};

function whatHappened({ action, result, actor, name, detail }: AuditEntry): string {
  const who = actor === GUARDRAIL_ACTOR ? 'A guardrail' : name ? `${name} (${actor})` : actor;
  if (action === 'acknowledge' && detail === WITHDRAWN) return `${who} withdrew an acknowledgement.`;
  const [asked, did] = VERBS[action];
  const sentences: Record<AuditEntry['result'], string> = {
    unblocked: `${who} ${did}, and it went to ${detail}.`,
    done: `${who} ${did}. ${detail}`,
    pending: `${who} asked to ${asked}. That has not yet been ${action === 'nudge' ? 'delivered' : 'confirmed'}.`,
    refused: `${who} asked to ${asked}, and was refused. ${detail}`,
    failed: `${who} asked to ${asked}, and that failed. ${detail}`,
    not_applied: `${who} asked to ${asked}, but the write never reached the board.`,
    elsewhere: 'Unblocked outside Lapsewatch. Hermes does not record by whom.',
  };
  return sentences[result];
}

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
