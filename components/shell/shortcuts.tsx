import { Keyboard } from 'lucide-react';
import { Fragment, useEffect, useState, type ReactNode } from 'react';
import { Dialog } from '@/components/ui/dialog';

const KEYS = {
  '/': 'Search the board',
  j: 'Next card',
  k: 'Previous card',
  Enter: 'Open the card',
  Esc: 'Close a dialog',
  '?': 'This list',
};

function stepThroughCards(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>('[data-row]')];
  links[Math.max(0, links.findIndex((link) => link === document.activeElement) + step)]?.focus();
}

export function Shortcuts(): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    const actions: Record<string, () => void> = {
      '/': () => document.querySelector<HTMLElement>('input[type=search]')?.focus(),
      j: () => stepThroughCards(1),
      k: () => stepThroughCards(-1),
      '?': () => setOpen(true),
    };
    const onKey = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      const isTyping = (event.target as Element).closest('input, textarea, select, dialog');
      if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, []);
  return (
    <>
      <button
        aria-label="Keyboard shortcuts"
        className="hover:text-ink p-1.5 max-sm:hidden"
        onClick={() => setOpen(true)}
      >
        <Keyboard size={16} />
      </button>
      {isOpen && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <dl className="mb-4 grid grid-cols-[4rem_1fr] gap-2">
            {Object.entries(KEYS).map(([key, meaning]) => (
              <Fragment key={key}>
                <dt>
                  <kbd className="bg-sunken rounded px-1.5 py-0.5">{key}</kbd>
                </dt>
                <dd>{meaning}</dd>
              </Fragment>
            ))}
          </dl>
          <button className="button" onClick={() => setOpen(false)}>
            Close
          </button>
        </Dialog>
      )}
    </>
  );
}
