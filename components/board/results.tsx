import { RunRows } from '@/components/runs/run-rows';
import { Badge, Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Loaded } from '@/components/ui/loaded';
import { More } from '@/components/ui/more';
import { Panel, Remark } from '@/components/ui/panel';
import { Rows } from '@/components/ui/rows';
import { Select } from '@/components/ui/select';
import { lookOf } from '@/components/ui/states';
import { Ago, Reason } from '@/components/ui/time';
import { WindowPicker } from '@/components/ui/window-picker';
import { usePaging } from '@/lib/client/paging';
import { reveal } from '@/lib/client/place';
import { usePages } from '@/lib/client/queries';
import type { WindowChoice } from '@/lib/client/windows';
import type { Snapshot } from '@/lib/contract/snapshot';
import { number } from '@/lib/util/format';
import { useEffect, useRef, type ReactNode } from 'react';
import { RUN_LISTS, useFilters } from './filters';
import { RunningPanel } from './running-panel';
import type { Sight } from './running-row';

/** What a count or a search opens. It comes into view, since on a phone it would begin below the screen. */
function Results({
  title,
  count,
  aside,
  children,
}: {
  title: string;
  count?: number;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const { open, had, incident, cards } = useFilters();
  const anchor = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const active = document.activeElement;
    if (!active?.matches('input, select')) reveal(anchor.current);
    // A phone's keyboard takes the lower half of the screen.
    else if (active.matches('[type=search]') && (anchor.current?.getBoundingClientRect().top ?? 0) > innerHeight / 2)
      active.scrollIntoView();
  }, [had, incident, cards.status]);
  const controls = (
    <div className="flex flex-wrap items-center gap-2">
      {aside}
      <button className="button text-sm" onClick={() => open({})}>
        Clear
      </button>
    </div>
  );
  return (
    <div className="relative min-h-80">
      <div ref={anchor} data-opened className="pointer-events-none absolute h-80" />
      <Panel title={title} count={count} aside={controls}>
        {children}
      </Panel>
    </div>
  );
}

export function RunResults({
  board,
  had,
  choice,
  onChoose,
}: {
  board: string;
  had: keyof typeof RUN_LISTS;
  choice: WindowChoice;
  onChoose: (choice: WindowChoice) => void;
}): ReactNode {
  const query = usePages('GET /api/runs', had === 'lost' ? { board, only: had } : { board, had }, choice);
  return (
    <Results
      title={RUN_LISTS[had]}
      count={query.data?.pages[0]?.total}
      aside={<WindowPicker choice={choice} onChange={onChoose} offersLastVisit />}
    >
      <RunRows query={query} onMore={usePaging(query)} />
    </Results>
  );
}

export function IncidentResults({
  snapshot,
  incident,
  sight,
}: {
  snapshot: Snapshot;
  incident: string;
  sight: Sight;
}): ReactNode {
  const { text, card, cards } = snapshot.conditions.find(({ key }) => key === incident) ?? {};
  const { listed, total } = cards ?? { listed: card ? [card] : [], total: card ? 1 : 0 };
  const waiting = new Map(snapshot.waiting.map((own) => [own.id, own]));
  const running = snapshot.running.filter(({ id }) => listed.some((own) => own.id === id));
  return (
    <Results title={text ?? 'This is over'}>
      {running.length > 0 && (
        <div className="px-4 pb-4">
          <RunningPanel board={snapshot.slug} cards={running} sight={sight} />
        </div>
      )}
      {total === 0 && <Remark>No card is affected any longer.</Remark>}
      <Rows items={listed.filter(({ id }) => !running.some((run) => run.id === id))} limit={50} name="affected">
        {({ id, title }) => {
          const wait = waiting.get(id);
          return (
            <li key={id}>
              <CardLink board={snapshot.slug} id={id} title={title} />
              {wait && (
                <p className="text-muted text-[13px]">
                  <Reason text={wait.sentence} until={wait.until} />
                </p>
              )}
            </li>
          );
        }}
      </Rows>
      {total > listed.length && (
        <Remark>These are the first {number(listed.length)}. Choose a state above to page through the rest.</Remark>
      )}
    </Results>
  );
}

export function CardResults({ snapshot }: { snapshot: Snapshot }): ReactNode {
  const { cards: filters, refine } = useFilters();
  const query = usePages('GET /api/boards/{slug}/cards', { slug: snapshot.slug, ...filters });
  const showMore = usePaging(query);
  const known = query.data?.pages[0];
  const select = (name: 'profile' | 'tenant', label: string, values: string[] = []): ReactNode =>
    values.length > 0 && (
      <Select
        label={label}
        value={filters[name]}
        options={[['', `Any ${name}`], ...values.map((value) => [value, value] as const)]}
        onChange={(value) => refine({ [name]: value })}
      />
    );

  return (
    <Results
      title="Matching cards"
      aside={
        <>
          {select('profile', 'Profile', known?.profiles)}
          {select('tenant', 'Tenant', known?.tenants)}
        </>
      }
    >
      <Loaded query={query}>
        {({ pages }) => (
          <>
            {known?.cards.length === 0 && <Remark>No card matches. Try fewer words, or clear the filters.</Remark>}
            <ul className="rows" data-results={query.isPlaceholderData ? undefined : filters.q}>
              {pages
                .flatMap(({ cards }) => cards)
                .map(({ id, title, status, profile, tenant, createdAt, why }) => {
                  const concern = snapshot.running.find((card) => card.id === id)?.concern;
                  return (
                    <li key={id}>
                      <div className="flex items-center justify-between gap-2">
                        <CardLink board={snapshot.slug} id={id} title={title} />
                        {concern ? <Badge look={lookOf(concern)} /> : <Tag>{status}</Tag>}
                      </div>
                      {why && <p>{why}</p>}
                      <p className="note">
                        {[id, profile, tenant].filter(Boolean).join(' · ')} · created <Ago at={createdAt} />
                      </p>
                    </li>
                  );
                })}
            </ul>
            <More query={query} onClick={showMore}>
              Show older cards
            </More>
          </>
        )}
      </Loaded>
    </Results>
  );
}
