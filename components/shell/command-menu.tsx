import { boardTarget, cardTarget, HOME, profileTarget, waveTarget, type Target } from '@/components/pauses/targets';
import { Dialog, type Closable } from '@/components/ui/dialog';
import { useAnswer } from '@/lib/client/queries';
import { useBusyProfiles } from '@/lib/client/reach';
import { useActionBar } from '@/lib/client/session';
import { boardPath, cardPath } from '@/lib/util/paths';
import { Command } from 'cmdk';
import { useRouter } from 'next/navigation';
import { useEffect, useState, type ReactNode } from 'react';
import { SECTIONS } from './sections';

interface MenuProps extends Closable {
  onPause: (target: Target) => void;
  takeTyped?: () => string;
}

interface Entry {
  key: string;
  name: string;
  note?: string;
  choose: () => void;
}

const PLACES = { ...SECTIONS, '/spend?show=estimates': 'Token estimates: 1×, 4×, 15×' };

export default function CommandMenu({ onClose, onPause, takeTyped }: MenuProps): ReactNode {
  const router = useRouter();
  const [text, setText] = useState('');
  const [pointedAt, pointAt] = useState('');
  // Enter was pressed before there was anything to choose.
  const [isAwaited, setAwaited] = useState(false);
  const wanted = text.trim().toLowerCase();
  const canAct = useActionBar() === null;
  // “pause” offers what can be paused, and the words after it narrow that.
  const isPausing = canAct && /^pause\b/.test(wanted);
  const sought = isPausing ? wanted.replace(/^pause\s*/, '') : wanted;
  const boardList = useAnswer('GET /api/boards', {});
  const boards = boardList.data?.boards ?? [];
  const { data, error, isFetching } = useAnswer('GET /api/cards', { q: sought }, sought !== '');
  const profiles = useBusyProfiles(isPausing).data ?? [];
  const waves = useAnswer('GET /api/waves', {}, isPausing).data?.waves.filter(({ isFinished }) => !isFinished) ?? [];
  const unsearched = boards.filter(({ verdict }) => verdict === 'unknown').map(({ name }) => name);
  const doubt =
    (error ?? boardList.error)?.message ??
    (wanted && unsearched.length > 0 && `Cards were not searched on ${unsearched.join(', ')}, which cannot be read.`);
  const isSought = ({ name }: { name: string }): boolean =>
    [name, name.replaceAll('×', 'x')].some((own) => own.toLowerCase().includes(wanted));
  const place = (href: string, name: string, note?: string): Entry => ({
    ...{ key: href, name, note },
    choose: () => {
      onClose();
      router.push(href);
    },
  });
  const cards = sought ? (data?.cards ?? []) : [];
  const targets = isPausing
    ? [
        ...[
          HOME,
          ...boards.map(boardTarget),
          ...profiles.map(profileTarget),
          ...waves.map((wave) => waveTarget(wave.board, wave)),
        ].filter(({ name }) => name.toLowerCase().includes(sought)),
        ...cards
          .filter(({ status }) => status !== 'done' && status !== 'archived')
          .map((card) => cardTarget(card.board, card)),
      ]
    : canAct && 'pause'.startsWith(wanted)
      ? [HOME]
      : [];
  const groups: Record<string, Entry[]> = {
    Pages: Object.entries(PLACES)
      .map(([href, name]) => place(href, name))
      .filter(isSought),
    Boards: boards.map(({ slug, name }) => place(boardPath(slug), name)).filter(isSought),
    Pause: targets.map((target) => ({
      key: JSON.stringify(target),
      name: `Pause ${target.name}…`,
      note: isPausing ? undefined : 'Type “pause” for more',
      choose: () => onPause(target),
    })),
    Cards: cards.map(({ board, boardName, id, title, status }) =>
      place(cardPath(board, id), title, `${status} · ${boardName}`),
    ),
  };
  const entries = Object.values(groups).flat();
  const selected = entries.find(({ key }) => key === pointedAt) ?? entries[0];
  const isSearching = isFetching || boardList.isFetching;
  if (isAwaited && !isSearching && !selected) setAwaited(false);
  useEffect(() => {
    if (isAwaited && !isSearching) selected?.choose();
  });
  const type = (typed: string): void => {
    const [line = '', afterEnter] = typed.split('\n');
    setText(line);
    pointAt('');
    setAwaited(afterEnter !== undefined);
  };

  return (
    <Dialog title="Go to" onClose={onClose}>
      <Command
        label="Go to a board, card or page"
        shouldFilter={false}
        loop
        value={selected?.key ?? ''}
        onValueChange={pointAt}
      >
        <Command.Input
          className="field w-full"
          placeholder="A board, a card’s title or id, or a page"
          maxLength={200}
          value={text}
          onValueChange={type}
          onKeyDown={({ key }) => key === 'Enter' && !selected && setAwaited(true)}
          onFocus={() => type(text + (takeTyped?.() ?? ''))}
        />
        <Command.List className="mt-2 max-h-[55vh] overflow-y-auto">
          {Object.entries(groups).map(
            ([heading, places]) =>
              places.length > 0 && (
                <Command.Group key={heading} heading={<span className="note block px-2 pt-2 pb-1">{heading}</span>}>
                  {places.map(({ key, name, note, choose }) => (
                    <Command.Item
                      key={key}
                      value={key}
                      onSelect={choose}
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
          <Command.Empty className="text-muted p-2">{isSearching ? 'Searching.' : 'Nothing matches.'}</Command.Empty>
        )}
      </Command>
    </Dialog>
  );
}
