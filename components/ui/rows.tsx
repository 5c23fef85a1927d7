import { useUnfolded } from '@/lib/client/paging';
import { number } from '@/lib/util/format';
import { useCallback, useState, type ReactNode } from 'react';

interface RowsProps<Item> {
  items: Item[];
  /** How many to show until the rest are asked for. */
  limit: number;
  /** What the URL calls the list once it is unfolded; by default, its panel's heading. */
  name?: string;
  /** Follows the last item, and so is hidden while that is. */
  foot?: ReactNode;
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

export function Rows<Item>({ items, limit, name, foot, children }: RowsProps<Item>): ReactNode {
  const [heading, setHeading] = useState('');
  const findHeading = useCallback((list: Element | null): void => {
    if (list) setHeading(list.closest('section')?.querySelector('h2')?.textContent ?? 'list');
  }, []);
  const [isOpen, toggle] = useUnfolded(name ?? heading);
  return (
    <>
      <ul ref={findHeading} className="rows">
        {(isOpen ? items : items.slice(0, limit)).map(children)}
      </ul>
      {(isOpen || items.length <= limit) && foot}
      {items.length > limit && <Unfold isOpen={isOpen} more={items.length - limit} onClick={toggle} />}
    </>
  );
}
