import { isConflict } from '@/lib/client/settings';
import { isApiError } from '@/lib/contract/errors';
import { useEffect, type ReactNode } from 'react';
import { FieldLink, labelOf, reveal } from './anchors';
import { useForm } from './field';

const CONFLICT =
  'The settings file changed meanwhile. The page now shows it with your changes on top: check them, and save again.';

const ORPHANED =
  'A channel or sender that you edited was removed meanwhile, or given another address or id. That edit is left out.';

const Named = ({ field }: { field: string }): ReactNode => <FieldLink to={field}>“{labelOf(field)}”</FieldLink>;

export function SaveBar(): ReactNode {
  const { isChanged, isLocked, saving, errors, clashes, discard } = useForm();
  const { error } = saving;
  const firstWrong = isApiError(error) ? error.fields?.[0]?.path.join('.') : undefined;
  useEffect(() => reveal(firstWrong ?? ''), [error, firstWrong]);
  useEffect(() => {
    if (!isChanged) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [isChanged]);

  if (!isChanged && !saving.isSuccess && !clashes.hasOrphans) return null;
  return (
    <div className="bg-surface border-edge sticky bottom-2 z-10 flex flex-wrap items-center gap-2 rounded-lg border px-4 py-2 shadow-lg">
      <div role="status" className="min-w-0 grow basis-28 wrap-anywhere">
        {!isChanged ? (
          !clashes.hasOrphans && 'Saved, and in force.'
        ) : errors.size > 0 ? (
          [...errors].map(([key, message]) => (
            <p key={key} className="text-act">
              Not saved: <Named field={key} /> {message}
            </p>
          ))
        ) : error && firstWrong === undefined ? (
          <p className="text-act">Not saved. {isConflict(error) ? CONFLICT : error.message}</p>
        ) : (
          'You have changes that are not saved.'
        )}
        {clashes.fields.map(({ key, saved }) => (
          <p key={key} className="font-medium">
            <Named field={key} /> was {saved === undefined ? 'cleared' : `saved as ${saved}`} meanwhile. Saving replaces
            that with yours.
          </p>
        ))}
        {clashes.hasOrphans && <p className="font-medium">{ORPHANED}</p>}
      </div>
      <button type="button" className="button button-quiet" onClick={discard}>
        {isChanged ? 'Discard' : 'Dismiss'}
      </button>
      {isChanged && (
        <button className="button button-primary" disabled={isLocked && !saving.isPending}>
          {saving.isPending ? 'Saving…' : 'Save'}
        </button>
      )}
    </div>
  );
}
