import { Dialog, type Closable } from '@/components/ui/dialog';
import { Fragment, type ReactNode } from 'react';

const KEYS = {
  'Ctrl K': 'Go to any board, card or page',
  '/': 'Search this page',
  '↓': 'From the search to its results',
  j: 'Next row',
  k: 'Previous row',
  Enter: 'Open it',
  Esc: 'Close a dialog',
  '?': 'This list',
};

export default function KeysDialog({ onClose }: Closable): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="grid grid-cols-[4.5rem_1fr] gap-2">
        {Object.entries(KEYS).map(([key, meaning]) => (
          <Fragment key={key}>
            <dt>
              <kbd className="bg-sunken rounded px-1.5 py-0.5">{key}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}
