import { Dialog, DialogButtons, NameField } from '@/components/ui/dialog';
import { Select } from '@/components/ui/select';
import { useAcknowledge } from '@/lib/client/actions';
import { dateAndTime } from '@/lib/client/dates';
import { recallName } from '@/lib/client/remembered';
import { useSession } from '@/lib/client/session';
import type { Condition } from '@/lib/rules/verdict/verdict';
import { useState, type ReactNode, type SyntheticEvent } from 'react';

const LENGTHS = Object.entries({ 3600: 'For an hour', 28800: 'For 8 hours', 86400: 'For a day', 604800: 'For a week' });

export function Acknowledge({ board, condition }: { board: string; condition: Condition }): ReactNode {
  const { key, text, severity, acknowledged } = condition;
  const isOperator = useSession().viewer.role === 'operator';
  const { mutate, isPending } = useAcknowledge(board);
  const [isOpen, setOpen] = useState(false);
  const [seconds, setSeconds] = useState('28800');

  if (acknowledged) {
    return (
      <span className="note ml-auto flex items-center gap-2">
        Acknowledged by {acknowledged.by} until {dateAndTime(acknowledged.until)}
        {isOperator && (
          <button className="button min-h-7" onClick={() => mutate({ key, seconds: 0 })}>
            Withdraw
          </button>
        )}
      </span>
    );
  }
  if (severity !== 'act' || !isOperator) return null;

  const close = (): void => setOpen(false);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    mutate({ key, seconds: Number(seconds), name: recallName() });
    close();
  };
  return (
    <>
      <button className="button ml-auto min-h-7 text-xs" onClick={() => setOpen(true)}>
        Acknowledge
      </button>
      {isOpen && (
        <Dialog title={text} onClose={close}>
          <form className="grid gap-3" onSubmit={submit}>
            <p className="text-muted">
              The wall shows it as amber, not red, until the time is up or the problem grows. Nothing on the board
              changes.
            </p>
            <NameField />
            <Select label="How long" value={seconds} options={LENGTHS} onChange={setSeconds} />
            <DialogButtons confirm="Acknowledge" isBusy={isPending} onCancel={close} />
          </form>
        </Dialog>
      )}
    </>
  );
}
