import { useState } from 'react';

export interface Kept<Item> {
  key: string;
  item: Item;
  isGone: boolean;
}

/**
 * Nothing may move under the pointer. While `isHolding`, items keep their places, new ones go last, and one that has
 * gone stays, marked.
 */
export function useKept<Item>(items: Item[], keyOf: (item: Item) => string, isHolding: boolean = true): Kept<Item>[] {
  const fresh = items.map((item) => ({ key: keyOf(item), item, isGone: false }));
  const [last, setLast] = useState(fresh);
  const current = new Map(fresh.map((entry) => [entry.key, entry]));
  const known = new Set(last.map(({ key }) => key));
  const kept = isHolding
    ? [
        ...last.map((old) => current.get(old.key) ?? { ...old, isGone: true }),
        ...fresh.filter(({ key }) => !known.has(key)),
      ]
    : fresh;
  if (kept.length !== last.length || kept.some(({ key }, index) => key !== last[index]?.key)) setLast(kept);
  return kept;
}

/** Whether a mouse is over an element, and the handlers that tell. */
export function useHover(): [
  boolean,
  { onPointerMove: (event: { pointerType: string }) => void; onPointerLeave: () => void },
] {
  const [isOver, setOver] = useState(false);
  return [
    isOver,
    { onPointerMove: ({ pointerType }) => setOver(pointerType === 'mouse'), onPointerLeave: () => setOver(false) },
  ];
}
