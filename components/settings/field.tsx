import type { SettingsForm } from '@/lib/client/settings';
import { isSame, savedAt, valueAt, type Path } from '@/lib/client/settings-draft';
import type { KeyInfo, SettingsView } from '@/lib/contract/settings';
import { number } from '@/lib/util/format';
import { clsx } from 'clsx';
import { createContext, useContext, useId, type ReactNode } from 'react';

type Form = SettingsForm & { isLocked: boolean };

export const FormContext = createContext<Form | null>(null);

export function useForm(): Form {
  const form = useContext(FormContext);
  if (!form) throw new Error('A field needs the settings form above it.');
  return form;
}

function infoOf({ keys }: SettingsView, path: Path): KeyInfo | undefined {
  const fits = (parts: string[]): boolean =>
    parts.length === path.length && parts.every((part, index) => part === '*' || part === path[index]);
  return Object.entries(keys).find(([key]) => fits(key.split('.')))?.[1];
}

interface FieldProps {
  path: Path;
  label: string;
  /** Whose it is, for a screen reader, where several rows have the same labels. */
  of?: string;
  /** What leaving it out means, where the schema has no default. */
  unset?: string;
  placeholder?: string;
  /** For a write-only value: what is known of the saved one, or null if there is none. */
  secret?: string | null;
  options?: (readonly [value: string, text: string])[];
  suggestions?: string[];
  isWide?: boolean;
}

function sourceText({ view, draft, shown }: Form, { path, unset, secret }: FieldProps): string {
  const key = path.join('.');
  const [saved, value] = [savedAt(view.settings, draft, path), valueAt(shown, path)];
  const usual = infoOf(view, path)?.default ?? unset;
  const usualText =
    typeof usual === 'number' ? number(usual) : typeof usual === 'boolean' ? (usual ? 'yes' : 'no') : usual;
  if (view.overridden[key]) return `Overridden by ${view.overridden[key]}`;
  if (value === null) return 'Will be removed';
  if (secret && value === undefined) return `${secret}. Type to replace it.`;
  if (value === undefined && saved === undefined) return usualText ? `Default: ${usualText}` : 'Not set';
  const source = isSame(saved, value) ? 'From the file' : 'Not saved yet';
  return usualText ? `${source} · default: ${usualText}` : source;
}

/** One key, with where its value comes from and what is wrong with it. The key is its anchor. */
export function Field(props: FieldProps): ReactNode {
  const { path, label, of, unset, placeholder, secret, options, suggestions, isWide } = props;
  const form = useForm();
  const id = useId();
  const key = path.join('.');
  const error = form.errors.get(key);
  const unit = infoOf(form.view, path)?.unit;
  const control = {
    id: key,
    className: clsx('field w-full disabled:opacity-60', error && 'border-act'),
    value: String(valueAt(form.shown, path) ?? ''),
    // Disabling a field would take the focus from it for the length of a save.
    disabled: form.isLocked && !form.saving.isPending,
    'aria-label': of && `${label}, ${of}`,
    'aria-invalid': error !== undefined,
    'aria-describedby': `${id}-note`,
    onChange: ({ target }: { target: { value: string } }) => form.isLocked || form.set(path, target.value),
  };
  return (
    <div
      className={clsx('grid min-w-0 content-start gap-1', isWide ? 'grow basis-64' : 'w-[calc(50%-0.5rem)] sm:w-44')}
    >
      <label htmlFor={key} className="font-medium">
        {label}
      </label>
      {options ? (
        <select {...control}>
          {options.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      ) : (
        <span className="relative">
          {unit?.startsWith('dollars') && !control.value.startsWith('$') && (
            <span aria-hidden className="text-muted absolute inset-y-0 left-2 flex items-center">
              $
            </span>
          )}
          <input
            {...control}
            className={clsx(control.className, unit?.startsWith('dollars') && 'pl-5')}
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            inputMode={unit ? 'decimal' : undefined}
            placeholder={secret ? '••••••••' : placeholder}
            list={suggestions && `${id}-list`}
          />
        </span>
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
      <p id={`${id}-note`} className={error ? 'text-act text-xs font-medium' : 'note'}>
        {error ? `This ${error}` : sourceText(form, props)}{' '}
        {secret && unset && !form.isLocked && valueAt(form.shown, path) === undefined && (
          <button type="button" className="link" onClick={() => form.set(path, null)}>
            Remove it
          </button>
        )}
      </p>
    </div>
  );
}

export function Row({ id, children }: { id?: string; children: ReactNode }): ReactNode {
  return (
    <div id={id} className="flex flex-wrap items-start gap-x-4 gap-y-2">
      {children}
    </div>
  );
}

export function Fold({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <details>
      <summary className="target content-center font-medium">{title}</summary>
      <div className="mt-3 grid gap-3">{children}</div>
    </details>
  );
}

export function FormButton({
  label,
  onClick,
  children,
}: {
  label?: string;
  onClick: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <button type="button" className="button" aria-label={label} disabled={useForm().isLocked} onClick={onClick}>
      {children}
    </button>
  );
}
