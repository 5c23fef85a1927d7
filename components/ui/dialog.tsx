import { recallName, rememberName } from '@/lib/client/remembered';
import { useSession } from '@/lib/client/session';
import { LIMITS } from '@/lib/contract/limits';
import * as Radix from '@radix-ui/react-dialog';
import { X } from 'lucide-react';
import { useState, type MouseEvent, type ReactNode } from 'react';

interface DialogProps {
  title: string;
  /** It goes with its page, so a link need not close it. */
  isInAddress?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The focus goes back to what had it, or to the page if that has gone. */
export function Dialog({ title, isInAddress, onClose, children }: DialogProps): ReactNode {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  const giveFocusBack = (event: Event): void => {
    event.preventDefault();
    (opener?.isConnected && opener !== document.body ? opener : document.getElementById('content'))?.focus({
      preventScroll: true,
    });
  };
  const closeOnLink = ({ target, ctrlKey, metaKey, shiftKey }: MouseEvent): void => {
    if ((target as Element).closest('a[href^="/"]') && !(ctrlKey || metaKey || shiftKey)) onClose();
  };
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-20 grid items-start justify-center overflow-y-auto bg-black/50 p-4 sm:pt-[12vh]">
          <Radix.Content
            aria-describedby={undefined}
            onClick={isInAddress ? undefined : closeOnLink}
            onCloseAutoFocus={giveFocusBack}
            onInteractOutside={(event) => event.preventDefault()}
            className="bg-surface w-[34rem] max-w-[calc(100vw-2rem)] rounded-xl border p-5 shadow-2xl outline-none relative"
          >
            <Radix.Title className="mb-3 pr-10 text-base font-semibold wrap-anywhere">{title}</Radix.Title>
            {children}
            <Radix.Close aria-label="Close" className="button button-quiet absolute top-3 right-3">
              <X size={16} />
            </Radix.Close>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Says which name the audit will record. */
export function NameField(): ReactNode {
  const { actor } = useSession().viewer;
  return (
    <label className="flex flex-wrap items-center gap-x-2 gap-y-1">
      <span className="text-muted">Your name, for the audit</span>
      <input
        className="field min-w-0 grow"
        autoComplete="name"
        placeholder={actor}
        maxLength={LIMITS.nameCharacters}
        defaultValue={recallName()}
        onChange={(event) => rememberName(event.target.value)}
      />
    </label>
  );
}

export interface Closable {
  onClose: () => void;
}
