import { parseAsInteger, useQueryState } from 'nuqs';
import { useEffect, useState } from 'react';
import type { Paged } from './queries';
import { recall, remember } from './remembered';

const MOST_PAGES = 100;

/** Keeps the number of loaded pages in the URL, and the scroll with it, so that Back and reload return to the same place. */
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
  useRestoredScroll(loaded > 0 && !isShort);
  return () => void setWanted(loaded + 1);
}

/** The browser restores the scroll before a list has loaded, when the page is still too short for it. */
function useRestoredScroll(isReady: boolean): void {
  const [hasBeenReady, setReady] = useState(false);
  if (isReady && !hasBeenReady) setReady(true);
  useEffect(() => {
    if (!hasBeenReady) return undefined;
    const key = (): string => `lapsewatch:scroll:${location.pathname}${location.search}`;
    const top = Number(recall('sessionStorage', key()));
    remember('sessionStorage', key(), '');
    if (top) scrollTo({ top });
    const save = (): void => remember('sessionStorage', key(), String(scrollY));
    const saveOnLink = ({ target }: MouseEvent): void => void ((target as Element).closest('a[data-row]') && save());
    addEventListener('click', saveOnLink, true);
    addEventListener('pagehide', save);
    return () => {
      removeEventListener('click', saveOnLink, true);
      removeEventListener('pagehide', save);
    };
  }, [hasBeenReady]);
}
