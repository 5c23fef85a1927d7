import { addDays, lightFormat, startOfDay } from 'date-fns';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { serverNow } from '@/lib/client/clock';
import { boundsOf, unixOf, WINDOW_NAMES, type WindowChoice, type WindowName } from '@/lib/client/windows';
import { Select } from './select';

interface PickerProps {
  choice: WindowChoice;
  onChange: (choice: WindowChoice) => void;
  offersLastVisit?: boolean;
}

const DAY_FIELD = {
  type: 'date',
  className: 'field text-ink text-sm',
  min: '1970-01-01',
  max: '2199-12-31',
  required: true,
};

const dayOf = (at: number): string => lightFormat(Math.max(0, at) * 1000, 'yyyy-MM-dd');
const startOf = ({ value }: HTMLInputElement): Date => new Date(`${value}T00:00`);

function fill(field: HTMLInputElement | null, day: string): void {
  if (field && field !== document.activeElement) field.value = day;
}

/** A date passes through nonsense as it is typed. The window changes only when the two days make one. */
function DayFields({ choice, onChange }: PickerProps): ReactNode {
  const firstField = useRef<HTMLInputElement>(null);
  const lastField = useRef<HTMLInputElement>(null);
  const beforeTyping = useRef(choice);
  const [isBackwards, setBackwards] = useState(false);
  const [firstDay, lastDay] = [dayOf(boundsOf(choice).since), dayOf((choice.until ?? serverNow() + 1) - 1)];
  useEffect(() => {
    fill(firstField.current, firstDay);
    fill(lastField.current, lastDay);
  }, [firstDay, lastDay]);
  const read = (): void => {
    const [first, last] = [firstField.current, lastField.current];
    if (!first?.validity.valid || !last?.validity.valid) return;
    setBackwards(first.value > last.value);
    // Its first digit alone may have made a window, which nobody chose.
    if (first.value > last.value) return onChange(beforeTyping.current);
    const until = last.value === lastDay ? choice.until : unixOf(addDays(startOf(last), 1));
    onChange({ window: 'custom', since: Math.max(0, unixOf(startOf(first))), until });
  };
  const field = {
    ...DAY_FIELD,
    'aria-invalid': isBackwards,
    onFocus: () => void (beforeTyping.current = choice),
    onChange: read,
  };
  return (
    <>
      <input {...field} ref={firstField} aria-label="First day" />
      <input {...field} ref={lastField} aria-label="Last day" />
      {isBackwards && (
        <span role="status" className="text-watch text-xs">
          The first day is after the last.
        </span>
      )}
    </>
  );
}

export function WindowPicker({ choice, onChange, offersLastVisit = false }: PickerProps): ReactNode {
  const choose = (window: WindowName): void => {
    const { since, until } = boundsOf(choice);
    onChange(
      window === 'custom'
        ? { window, since: unixOf(startOfDay(since * 1000)), until }
        : { window, since: null, until: null },
    );
  };
  const options = Object.entries(WINDOW_NAMES).filter(([name]) => offersLastVisit || name !== 'visit');
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Select
        label="Time window"
        value={choice.window}
        options={options}
        onChange={(name) => choose(name as WindowName)}
      />
      {choice.window === 'custom' && <DayFields choice={choice} onChange={onChange} />}
    </div>
  );
}
