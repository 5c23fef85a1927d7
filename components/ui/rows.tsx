import { useState, type ReactNode } from 'react';
import { number } from '@/lib/util/format';

interface RowsProps<Item> {
  items: Item[];
  /** How many to show until the rest are asked for. */
  limit: number;
  children: (item: Item) => ReactNode;
}

export function Rows<Item>({ items, limit, children }: RowsProps<Item>): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <ul className="rows">{(isOpen ? items : items.slice(0, limit)).map(children)}</ul>
      {items.length > limit && (
        <button
          className="text-accent hover:bg-sunken w-full border-t px-4 py-2 text-left font-medium -outline-offset-2"
          onClick={() => setOpen(!isOpen)}
        >
          {isOpen ? 'Show fewer' : `Show ${number(items.length - limit)} more`}
        </button>
      )}
    </>
  );
}
