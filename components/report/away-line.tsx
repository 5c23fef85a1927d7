import { dateAndTime } from '@/lib/client/dates';
import { useReportSince } from '@/lib/client/report';
import { caveatsOn, remarksOn, sentenceOf } from '@/lib/rules/report/wording';
import { withQuery } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';

export interface AwayProps {
  board: string | null;
  since: number;
  onDismiss: () => void;
}

/** The report's first lines, for a person who has been away. */
export default function AwayLine({ board, since, onDismiss }: AwayProps): ReactNode {
  const { data: report, error } = useReportSince(board, since);
  if (!report && !error) return null;
  return (
    <section aria-label="While you were away" className="surface flex items-center gap-2 py-1 pr-2 pl-4">
      <p className="min-w-0 flex-1 py-1">
        <span className="text-muted">Since {dateAndTime(since)}: </span>
        {report
          ? [sentenceOf(report), ...remarksOn(report), ...caveatsOn(report)].join(' ')
          : 'what happened cannot be read just now.'}{' '}
        <Link className="link" prefetch={false} href={withQuery('/report', { board, since, until: report?.until })}>
          Read the report
        </Link>
      </p>
      <button className="button button-quiet" onClick={onDismiss}>
        Dismiss
      </button>
    </section>
  );
}
