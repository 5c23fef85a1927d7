import { Loaded } from '@/components/ui/loaded';
import { Panel } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Ago } from '@/components/ui/time';
import { useFollowing } from '@/lib/client/queries';
import type { Step } from '@/lib/contract/actions';
import type { CardView } from '@/lib/contract/cards';
import { duration, number } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { StepStrip } from './step-strip';

function StepRow({ step: { calls, repeats, at, firstAt, isSubagent, isRepeat } }: { step: Step }): ReactNode {
  return (
    <li className="flex items-baseline gap-3 py-1.5 text-[13px]">
      <div className="grid min-w-0 grow gap-0.5">
        {calls.map(({ tool, preview, result }, index) => (
          <div key={index} className="flex min-w-0 items-baseline gap-2">
            <span className="shrink-0 font-medium">
              {isSubagent && <span className="text-muted">subagent </span>}
              {tool}
              {repeats > 1 ? <b> × {number(repeats)}</b> : isRepeat && <b> again</b>}
            </span>
            <div className="min-w-0 text-xs">
              <code className="line-clamp-2 wrap-anywhere">{preview}</code>
              {result !== null && (
                <samp className="text-muted line-clamp-1 wrap-anywhere">→ {result || 'no output'}</samp>
              )}
            </div>
          </div>
        ))}
      </div>
      <span className="note shrink-0">
        {repeats > 1 && `over ${duration(at - firstAt)} · `}
        <Ago at={at} />
      </span>
    </li>
  );
}

/** For operators: what the run has been calling, and the end of its log. */
export function ActivityPanel({ card: { board, id, running } }: { card: CardView }): ReactNode {
  const { data, error } = useFollowing('GET /api/boards/{slug}/cards/{id}/activity', { slug: board, id }, 3000);
  // The card and its steps are asked for apart, so after a retry the last answer is still the old run's.
  const isOwn = !running || data?.runId === running.runId;
  return (
    <Loaded query={{ data: isOwn ? data : undefined, error }}>
      {({ steps, strip, lastNew, log }) =>
        (steps.length > 0 || log) && (
          <Panel title="Steps" aside={running ? 'Newest first' : 'Of its last run, newest first'}>
            {strip.length > 0 && <StepStrip strip={strip} lastNew={lastNew} />}
            <Rows items={steps} limit={6}>
              {(step) => <StepRow key={steps.indexOf(step)} step={step} />}
            </Rows>
            {log && (
              <div
                role="group"
                aria-label="The end of its log"
                tabIndex={0}
                className="bg-sunken flex max-h-44 flex-col-reverse overflow-auto border-t -outline-offset-2"
              >
                <pre className="px-4 py-2 text-xs wrap-anywhere whitespace-pre-wrap">{log}</pre>
              </div>
            )}
          </Panel>
        )
      }
    </Loaded>
  );
}
