import { Evidence } from '@/components/ui/evidence';
import { Panel } from '@/components/ui/panel';
import type { CardView } from '@/lib/contract/cards';
import type { HandoffQuestion } from '@/lib/hermes/board/handoff';
import { Check, Minus } from 'lucide-react';
import type { ReactNode } from 'react';

export const HANDOFF_QUESTIONS: [HandoffQuestion, string][] = [
  ['changed', 'What changed'],
  ['verified', 'How it was verified'],
  ['retry', 'What can unblock or retry it'],
  ['risk', 'What risk is open'],
];

export function HandoffPanel({
  handoff: { answered, metadata },
}: {
  handoff: NonNullable<CardView['handoff']>;
}): ReactNode {
  return (
    <Panel title="Handoff" aside={`Answers ${answered.length} of 4 questions. The keys are only a convention.`}>
      <div className="grid gap-3 border-t px-4 py-3">
        <ul className="grid gap-1 sm:grid-cols-2">
          {HANDOFF_QUESTIONS.map(([key, question]) => (
            <li key={key} className="flex items-center gap-2">
              {answered.includes(key) ? (
                <Check size={16} className="text-ok" />
              ) : (
                <Minus size={16} className="text-muted" />
              )}
              {question} <span className="note">{answered.includes(key) ? 'answered' : 'not stated'}</span>
            </li>
          ))}
        </ul>
        <Evidence lines={metadata ? [metadata] : []} />
      </div>
    </Panel>
  );
}
