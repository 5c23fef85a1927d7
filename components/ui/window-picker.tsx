import { addDays, lightFormat, startOfDay } from 'date-fns';
import type { ReactNode } from 'react';
import { serverNow } from '@/lib/client/clock';
import { boundsOf, unixOf, WINDOW_NAMES, type WindowChoice, type WindowName } from '@/lib/client/windows';
import { Select } from './select';

interface PickerProps {
  choice: WindowChoice;
  onChange: (choice: WindowChoice) => void;
  offersLastVisit?: boolean;
}

function DayField({ label, at, onChange }: { label: string; at: number; onChange: (day: Date) => void }): ReactNode {
  return (
    <input
      type="date"
      aria-label={label}
      className="field text-ink text-sm"
      min="1970-01-02"
      max="2999-12-31"
      defaultValue={lightFormat(Math.min(Math.max(0, at), 3e10) * 1000, 'yyyy-MM-dd')}
      onChange={({ target }) => target.value && target.validity.valid && onChange(new Date(`${target.value}T00:00`))}
    />
  );
}

export function WindowPicker({ choice, onChange, offersLastVisit = false }: PickerProps): ReactNode {
  const choose = (window: WindowName): void => {
    const since = window === 'custom' ? unixOf(startOfDay(boundsOf(choice).since * 1000)) : null;
    onChange({ window, since, until: null });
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
      {choice.window === 'custom' && (
        <>
          <DayField
            label="First day"
            at={boundsOf(choice).since}
            onChange={(day) => onChange({ ...choice, since: unixOf(day) })}
          />
          <DayField
            label="Last day"
            at={(choice.until ?? serverNow()) - 1}
            onChange={(day) => onChange({ ...choice, until: unixOf(addDays(day, 1)) })}
          />
        </>
      )}
    </div>
  );
}
