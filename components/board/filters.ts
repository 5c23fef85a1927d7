import { omit } from '@/lib/util/collections';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';

const text = parseAsString.withDefault('');

export const RUN_LISTS = {
  silent_reclaim: 'Silent reclaims',
  rate_limited: 'Rate-limited runs',
  block: 'Blocks',
  finished: 'Finished runs',
  lost: 'Runs that bought nothing',
};

type CardFilters = Record<'q' | 'status' | 'profile' | 'tenant', string>;

interface Filters extends CardFilters {
  had: keyof typeof RUN_LISTS | null;
  /** The key of the condition whose cards are listed. */
  incident: string | null;
}

interface Filtering {
  cards: CardFilters;
  had: Filters['had'];
  incident: Filters['incident'];
  isFiltered: boolean;
  refine: (change: Partial<CardFilters>) => void;
  /** Lists the cards in one state, or in any, and keeps the search. */
  chooseStatus: (status: string) => void;
  /** Starts afresh, as a step that Back undoes. */
  open: (filters: Partial<Filters>) => void;
}

export function useFilters(): Filtering {
  const [{ had, incident, ...given }, set] = useQueryStates({
    q: text,
    status: text,
    profile: text,
    tenant: text,
    pages: text,
    tab: text,
    incident: parseAsString,
    had: parseAsStringLiteral(Object.keys(RUN_LISTS) as (keyof typeof RUN_LISTS)[]),
  });
  const cards = omit(given, 'pages', 'tab');
  const isFiltered = had !== null || incident !== null || Object.values(cards).some(Boolean);
  const closed = { had: null, incident: null, pages: null, tab: null };
  return {
    cards,
    had,
    incident,
    isFiltered,
    refine: (change) => void set({ ...change, ...closed }, { history: isFiltered ? 'replace' : 'push' }),
    chooseStatus: (status) => void set({ status, ...closed }, { history: 'push' }),
    open: (filters) =>
      void set({ q: null, status: null, profile: null, tenant: null, ...closed, ...filters }, { history: 'push' }),
  };
}
