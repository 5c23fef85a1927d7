import { dialogs } from '@/components/shell/dialogs';
import { parseAsJson, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { RunListing } from './runs-dialog';

function asListing(given: unknown): RunListing | null {
  const { title, filter, other } = Object(given) as Partial<RunListing>;
  return typeof title === 'string' && filter instanceof Object && typeof (other?.name ?? '') === 'string'
    ? (given as RunListing)
    : null;
}

/** A list of runs that is part of the address, so that Back closes it, and returns to it from one of its cards. */
export function useAddressedRuns(): [dialog: ReactNode, open: (listing: RunListing) => void] {
  const [listing, setListing] = useQueryState('list', parseAsJson(asListing));
  return [
    listing && <dialogs.Runs key="runs" {...listing} isInAddress onClose={() => void setListing(null)} />,
    (chosen) => void setListing(chosen, { history: 'push' }),
  ];
}
