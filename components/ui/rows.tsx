import { number } from '@/lib/util/format';
import { useState, type ReactNode } from 'react';

interface RowsProps<Item> {
  items: Item[];
  /** How many to show until the rest are asked for. */
  limit: number;
  children: (item: Item) => ReactNode;
}

export function Unfold({ isOpen, more, onClick }: { isOpen: boolean; more: number; onClick: () => void }): ReactNode {
  return (
    <button
      className="target text-accent hover:bg-sunken w-full border-t px-4 py-2 text-left font-medium -outline-offset-2"
      aria-expanded={isOpen}
      onClick={onClick}
    >
      {isOpen ? 'Show fewer' : `Show ${number(more)} more`}
    </button>
  );
}

export function Rows<Item>({ items, limit, children }: RowsProps<Item>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <ul className="rows">{(isOpen ? items : items.slice(0, limit)).map(children)}</ul>
      {items.length > limit && <Unfold isOpen={isOpen} more={items.length - limit} onClick={() => setOpen(!isOpen)} />}
    </>
  );
}
