import type { ReactNode } from 'react';
import { WithSession } from '@/app/session';
import { Wall } from '@/components/wall/wall';
import { unique } from '@/lib/util/collections';
import './wall.css';

type Query = Record<string, string | string[] | undefined>;

const listOf = (value: Query[string]): string[] =>
  unique(
    [value ?? []]
      .flat()
      .join()
      .toLowerCase()
      .split(/[,\s]+/)
      .filter(Boolean),
  );

export default async function Page({ searchParams }: { searchParams: Promise<Query> }): Promise<ReactNode> {
  const { board, hide } = await searchParams;
  const hidden = listOf(hide);
  // A mistyped name must not leave on show what it was meant to hide.
  const isMistyped = hidden.some((name) => name !== 'titles' && name !== 'money');
  return (
    <WithSession>
      <Wall
        boards={listOf(board)}
        hides={{ titles: isMistyped || hidden.includes('titles'), money: isMistyped || hidden.includes('money') }}
      />
    </WithSession>
  );
}
