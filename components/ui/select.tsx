import type { ReactNode } from 'react';

interface SelectProps {
  label: string;
  value: string;
  options: (readonly [value: string, text: string])[];
  onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: SelectProps): ReactNode {
  // A value from the URL is shown even when the board no longer has it.
  const shown = options.some(([known]) => known === value) ? options : [...options, [value, value] as const];
  return (
    <select
      aria-label={label}
      className="field text-ink max-w-48 text-sm"
      value={value}
      onChange={(event) => onChange(event.target.value)}
    >
      {shown.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}
