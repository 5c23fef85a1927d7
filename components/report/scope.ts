import type { RunFilter } from '@/lib/client/queries';
import type { Report } from '@/lib/contract/report';

export interface Scope {
  board: string | null;
  /** A board's name, where the page shows more than that board. */
  tagOf: (slug: string) => string | null;
  /** Lists runs of the report's own boards and window. */
  openRuns: (title: string, filter: RunFilter) => void;
}

export interface SectionProps {
  report: Report;
  scope: Scope;
}
