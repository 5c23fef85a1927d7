import { Select } from '@/components/ui/select';
import type { CardFilters } from '@/lib/client/queries';
import { HAD, type CardList } from '@/lib/contract/cards';
import { STATUSES } from '@/lib/hermes/pure/constants';
import { unique } from '@/lib/util/collections';
import { number } from '@/lib/util/format';
import { clsx } from 'clsx';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';

const text = parseAsString.withDefault('');
const ALWAYS_COUNTED = ['ready', 'running', 'blocked', 'done'];

interface Filtering {
  filters: CardFilters;
  isFiltered: boolean;
  /** Null clears them all. */
  setFilters: (change: Partial<CardFilters> | null) => void;
}

export function useFilters(): Filtering {
  const [filters, setFilters] = useQueryStates({
    q: text,
    status: text,
    profile: text,
    tenant: text,
    had: parseAsStringLiteral(HAD),
  });
  return { filters, setFilters, isFiltered: Object.values(filters).some(Boolean) };
}

export function FilterBar({
  counts,
  known,
}: {
  counts: Record<string, number>;
  known: CardList | undefined;
}): ReactNode {
  const { filters, setFilters } = useFilters();
  const stored = new Map(Object.entries(counts));
  const statuses = unique([...STATUSES, ...stored.keys()]).filter(
    (status) => stored.has(status) || ALWAYS_COUNTED.includes(status),
  );
  const choices = (all: string, values: string[] = []): [string, string][] => [
    ['', all],
    ...values.map((value): [string, string] => [value, value]),
  ];
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      <div role="group" aria-label="Cards by state" className="flex flex-wrap gap-1.5">
        {statuses.map((status) => {
          const isChosen = filters.status === status;
          return (
            <button
              key={status}
              aria-pressed={isChosen}
              className={clsx('button px-2.5 font-normal', isChosen ? 'button-primary' : 'border-line')}
              onClick={() => setFilters({ status: isChosen ? '' : status })}
            >
              <b className="font-semibold tabular-nums">{number(stored.get(status) ?? 0)}</b> {status}
            </button>
          );
        })}
      </div>
      <div role="search" className="flex flex-wrap gap-2 max-sm:w-full">
        <input
          type="search"
          aria-label="Search cards"
          placeholder="Search titles and ids"
          maxLength={200}
          className="field max-sm:w-full"
          value={filters.q}
          onChange={(event) => setFilters({ q: event.target.value })}
        />
        <Select
          label="Profile"
          value={filters.profile}
          options={choices('Any profile', known?.profiles)}
          onChange={(profile) => setFilters({ profile })}
        />
        <Select
          label="Tenant"
          value={filters.tenant}
          options={choices('Any tenant', known?.tenants)}
          onChange={(tenant) => setFilters({ tenant })}
        />
      </div>
    </div>
  );
}
