import { Callout } from '@/components/ui/panel';
import { serverNow, useTimed } from '@/lib/client/clock';
import { dateAndTime } from '@/lib/client/dates';
import { caveatsOn, clausesOf, remarksOn } from '@/lib/rules/report/wording';
import type { Incident } from '@/lib/rules/verdict/incidents';
import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { SectionProps } from './scope';
import { reportText } from './text';

const FIGURE = 'decoration-edge underline decoration-1 underline-offset-4 hover:decoration-current';
/** A window that ended this long ago is offered a later end. */
const BEHIND_SECONDS = 60;

interface SummaryProps extends SectionProps {
  trouble: Incident[];
  onExtend: () => void;
}

export function Summary({ report, scope, trouble, onExtend }: SummaryProps): ReactNode {
  const [isCopied, setCopied] = useState(false);
  const [uncopied, setUncopied] = useState<string | null>(null);
  const isBehind = useTimed(() => serverNow() - report.until >= BEHIND_SECONDS);
  const { finished, lost, spent, waiting } = clausesOf(report);
  const copy = async (): Promise<void> => {
    const text = reportText(report, trouble, location.href);
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      // Browsers keep the clipboard from pages served without TLS.
      setUncopied(text);
    }
  };
  const figure = (text: string, count: number, open: () => void): ReactNode =>
    count === 0 ? (
      text
    ) : (
      <button className={FIGURE} onClick={open}>
        {text}
      </button>
    );
  const reveal = (id: string) => (): void => {
    document.getElementById(id)?.scrollIntoView();
    document.getElementById(id)?.focus();
  };
  return (
    <section aria-label="Summary" className="surface grid gap-2 px-4 py-3">
      <div className="flex items-center justify-between gap-2">
        <p className="text-muted">
          {dateAndTime(report.since)} to {dateAndTime(report.until)}{' '}
          {isBehind && (
            <button className="link ml-2" onClick={onExtend}>
              Extend to now
            </button>
          )}
        </p>
        <button className="button" onClick={copy} onBlur={() => setCopied(false)}>
          {isCopied ? <Check size={14} /> : <Copy size={14} />}
          <span className="max-sm:sr-only">{isCopied ? 'Copied' : 'Copy as text'}</span>
        </button>
      </div>
      <p className="text-xl/8 font-semibold tracking-tight">
        {figure(finished, report.finished, reveal('finished'))},{' '}
        {figure(lost, report.lostRuns, () => scope.openRuns('Lost runs', { only: 'lost' }))},{' '}
        {figure(spent, report.spend.runs, () => scope.openRuns('Every run', {}))},{' '}
        {figure(waiting, report.waitingForPerson, reveal('waiting'))}.
      </p>
      <p className="empty:hidden">{remarksOn(report).join(' ') || null}</p>
      {caveatsOn(report).map((caveat) => (
        <Callout key={caveat} tone="unknown">
          {caveat}
        </Callout>
      ))}
      {uncopied !== null && (
        <label className="note grid gap-1">
          This browser keeps its clipboard from the page. The text is selected for you to copy.
          <textarea
            className="field text-ink"
            rows={8}
            readOnly
            autoFocus
            value={uncopied}
            onFocus={({ target }) => target.select()}
          />
        </label>
      )}
    </section>
  );
}
