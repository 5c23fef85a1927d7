import { reveal } from '@/lib/client/place';
import * as Radix from '@radix-ui/react-tabs';
import { useQueryState } from 'nuqs';
import { useEffect, useRef, useState, type ReactNode } from 'react';

export interface Tab {
  name: string;
  label: ReactNode;
  content: ReactNode;
}

/** The open tab is kept in the URL, and comes into view. The usual one is fixed at first sight, so that no change on the board swaps it. */
export function Tabs({ label, tabs, usual }: { label: string; tabs: Tab[]; usual: string }): ReactNode {
  const [named, choose] = useQueryState('tab');
  const [first] = useState(usual);
  const open = tabs.some(({ name }) => name === named) && named ? named : first;
  const root = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (named) reveal(root.current);
  }, [named]);
  return (
    <Radix.Root ref={root} data-opened value={open} onValueChange={choose} className="grid min-w-0 gap-3">
      <Radix.List aria-label={label} className="flex flex-wrap border-b">
        {tabs.map(({ name, label: text }) => (
          <Radix.Trigger
            key={name}
            value={name}
            className="text-muted hover:text-ink data-[state=active]:text-ink data-[state=active]:border-accent -mb-px min-h-11 border-b-2 border-transparent px-3 font-medium -outline-offset-2"
          >
            {text}
          </Radix.Trigger>
        ))}
      </Radix.List>
      {tabs.map(({ name, content }) => (
        <Radix.Content key={name} value={name} className="grid min-w-0 gap-3">
          {content}
        </Radix.Content>
      ))}
    </Radix.Root>
  );
}
