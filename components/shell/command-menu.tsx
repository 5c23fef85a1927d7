import { Dialog, type Closable } from '@/components/ui/dialog';
import { useBoards, useFoundCards } from '@/lib/client/queries';
import { boardPath, cardPath } from '@/lib/util/paths';
import { Command } from 'cmdk';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { SECTIONS } from './sections';

export default function CommandMenu({ onClose, takeTyped }: Closable & { takeTyped?: () => string }): ReactNode {
  const router = useRouter();
  const [text, setText] = useState('');
  const wanted = text.trim().toLowerCase();
  const boardList = useBoards();
  const boards = boardList.data?.boards ?? [];
  const { data, error, isFetching } = useFoundCards(wanted);
  const unsearched = boards.filter(({ verdict }) => verdict === 'unknown').map(({ name }) => name);
  const doubt =
    (error ?? boardList.error)?.message ??
    (wanted && unsearched.length > 0 && `Cards were not searched on ${unsearched.join(', ')}, which cannot be read.`);
  const named = (places: { href: string; name: string }[]): typeof places =>
    places.filter(({ name }) => name.toLowerCase().includes(wanted));
  const groups: Record<string, { href: string; name: string; note?: string }[]> = {
    Pages: named(Object.entries(SECTIONS).map(([href, name]) => ({ href, name }))),
    Boards: named(boards.map(({ slug, name }) => ({ href: boardPath(slug), name }))),
    Cards: (wanted ? (data?.cards ?? []) : []).map(({ board, boardName, id, title, status }) => ({
      href: cardPath(board, id),
      name: title,
      note: `${status} · ${boardName}`,
    })),
  };
  const go = (href: string): void => {
    onClose();
    router.push(href);
  };

  return (
    <Dialog title="Go to" onClose={onClose}>
      <Command label="Go to a board, card or page" shouldFilter={false} loop>
        <Command.Input
          className="field w-full"
          placeholder="A board, a card’s title or id, or a page"
          maxLength={200}
          value={text}
          onValueChange={setText}
          onFocus={() => setText(text + (takeTyped?.() ?? ''))}
        />
        <Command.List className="mt-2 max-h-[55vh] overflow-y-auto">
          {Object.entries(groups).map(
            ([heading, places]) =>
              places.length > 0 && (
                <Command.Group key={heading} heading={<span className="note block px-2 pt-2 pb-1">{heading}</span>}>
                  {places.map(({ href, name, note }) => (
                    <Command.Item
                      key={href}
                      value={href}
                      onSelect={go}
                      className="target data-[selected=true]:bg-sunken flex min-h-9 cursor-pointer items-center justify-between gap-3 rounded-md px-2"
                    >
                      <span className="truncate">{name}</span>
                      <span className="note shrink-0">{note}</span>
                    </Command.Item>
                  ))}
                </Command.Group>
              ),
          )}
        </Command.List>
        {doubt ? (
          <p role="status" className="text-muted p-2">
            {doubt}
          </p>
        ) : (
          <Command.Empty className="text-muted p-2">
            {isFetching || boardList.isFetching ? 'Searching.' : 'Nothing matches.'}
          </Command.Empty>
        )}
      </Command>
    </Dialog>
  );
}
