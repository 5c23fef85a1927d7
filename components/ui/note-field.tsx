import { LIMITS } from '@/lib/contract/limits';
import { PULL_REQUEST_URL } from '@/lib/hermes/pure/guards';
import { number, plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { Callout } from './panel';

export function NoteField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (note: string) => void;
}): ReactNode {
  const excess = [...value].length - LIMITS.noteCharacters;
  return (
    <div className="mt-1 grid gap-1.5">
      <textarea
        aria-label={label}
        placeholder={label}
        rows={1}
        className="field field-sizing-content max-h-48 w-full"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      {PULL_REQUEST_URL.test(value) && (
        <Callout tone="watch">
          A comment that links a pull request makes Hermes hold the card for 24 hours. Write its number instead.
        </Callout>
      )}
      {excess > 0 && (
        <Callout tone="act">
          That is {plural(excess, 'character')} over the limit of {number(LIMITS.noteCharacters)}.
        </Callout>
      )}
    </div>
  );
}
