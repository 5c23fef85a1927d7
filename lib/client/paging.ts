import { parseAsArrayOf, parseAsInteger, parseAsString, useQueryState } from 'nuqs';
import { useEffect } from 'react';
import type { Paged } from './queries';

const MOST_PAGES = 100;

/** Keeps the number of loaded pages in the URL, so that Back and reload bring them all back. */
export function usePaging({
  data,
  hasNextPage,
  isFetching,
  isPlaceholderData,
  fetchNextPage,
}: Paged<unknown>): () => void {
  const [wanted, setWanted] = useQueryState('pages', parseAsInteger.withDefault(1));
  const loaded = isPlaceholderData ? 0 : (data?.pages.length ?? 0);
  const isShort = hasNextPage && loaded < Math.min(wanted, MOST_PAGES);
  useEffect(() => {
    if (isShort && !isFetching) void fetchNextPage();
  }, [isShort, isFetching, fetchNextPage]);
  return () => void setWanted(loaded + 1);
}

/** Whether the list of this name is unfolded, which the URL keeps too, and a way to turn that over. */
export function useUnfolded(name: string): [isOpen: boolean, toggle: () => void] {
  const [names, setNames] = useQueryState('open', parseAsArrayOf(parseAsString).withDefault([]));
  const isOpen = names.includes(name);
  return [isOpen, () => void setNames(isOpen ? names.filter((own) => own !== name) : [...names, name])];
}
