import { recallName, rememberName } from '@/lib/client/remembered';
import { LIMITS } from '@/lib/contract/limits';
import { useId, useLayoutEffect, useRef, type ReactNode } from 'react';

/** Open for as long as it is rendered. The browser traps the focus, closes it on Escape and gives the focus back. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      onCancel={onClose}
      onClose={onClose}
      aria-labelledby={id}
      className="bg-surface text-ink m-auto w-[32rem] max-w-[calc(100vw-2rem)] rounded-xl border p-5 text-left text-sm font-normal shadow-2xl backdrop:bg-black/50"
    >
      <h2 id={id} className="mb-3 text-base font-semibold wrap-anywhere">
        {title}
      </h2>
      {children}
    </dialog>
  );
}

interface ButtonsProps {
  confirm: string;
  isBusy: boolean;
  onCancel: () => void;
}

export function DialogButtons({ confirm, isBusy, onCancel }: ButtonsProps): ReactNode {
  return (
    <div className="flex justify-end gap-2 pt-1">
      <button type="button" className="button" onClick={onCancel}>
        Cancel
      </button>
      <button className="button button-primary" disabled={isBusy}>
        {confirm}
      </button>
    </div>
  );
}

export function NameField(): ReactNode {
  return (
    <label className="grid gap-1">
      <span className="font-medium">Your name (optional)</span>
      <input
        className="field"
        autoComplete="name"
        maxLength={LIMITS.nameCharacters}
        defaultValue={recallName()}
        onChange={(event) => rememberName(event.target.value)}
      />
    </label>
  );
}
