import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { Select } from '@/components/ui/select';
import { useAcknowledge } from '@/lib/client/actions';
import { recallName } from '@/lib/client/remembered';
import type { AcknowledgeBody } from '@/lib/contract/inputs';
import type { Incident } from '@/lib/rules/verdict/incidents';
import { useState, type ReactNode } from 'react';

const LENGTHS = Object.entries({ 3600: 'For an hour', 28800: 'For 8 hours', 86400: 'For a day', 604800: 'For a week' });

interface AcknowledgeProps extends Closable {
  incident: Incident;
  seen: AcknowledgeBody['seen'];
}

export default function AcknowledgeDialog({ incident, seen, onClose }: AcknowledgeProps): ReactNode {
  const { mutate, isPending } = useAcknowledge(incident.boards[0].slug);
  const [seconds, setSeconds] = useState('28800');
  const submit = (): void =>
    mutate({ key: incident.key, seconds: Number(seconds), name: recallName(), seen }, { onSettled: onClose });
  return (
    <Dialog title={incident.text} onClose={onClose}>
      <form className="grid gap-3" action={submit}>
        <p className="text-muted">
          It shows as amber, not red, until the time is up or the problem grows. Nothing on the board changes.
        </p>
        <NameField />
        <div className="flex justify-between gap-2">
          <Select label="How long" value={seconds} options={LENGTHS} onChange={setSeconds} />
          <button className="button button-primary" disabled={isPending}>
            Acknowledge
          </button>
        </div>
      </form>
    </Dialog>
  );
}
