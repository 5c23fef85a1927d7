import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { Select } from '@/components/ui/select';
import { useLive, type Live } from '@/lib/client/live';

/** For pages that show one board or all: the board named in the URL, its stream, and the control that chooses it. */
export function useBoardScope(): { board: string | null; live: Live; picker: ReactNode } {
  const [named, setBoard] = useQueryState('board');
  const board = named?.toLowerCase() || null;
  const live = useLive(board ? [board] : []);
  const options = [['', 'All boards'] as const, ...live.allBoards.map(({ slug, name }) => [slug, name] as const)];
  const picker = (
    <Select label="Board" value={board ?? ''} options={options} onChange={(slug) => setBoard(slug || null)} />
  );
  return { board, live, picker };
}
