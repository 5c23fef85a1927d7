import { StoppedCards } from '@/components/triage/stopped-cards';
import { Loaded } from '@/components/ui/loaded';
import { Tabs } from '@/components/ui/tabs';
import { useTriage } from '@/lib/client/queries';
import { number } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { DispatcherPanel } from './dispatcher-panel';
import { EstimatesTab, ReclaimsTab, type WindowProps } from './history-tabs';
import { WaitingPanel } from './waiting-panel';

function StoppedTab({ snapshot }: Pick<WindowProps, 'snapshot'>): ReactNode {
  return (
    <Loaded query={useTriage(snapshot.slug)}>
      {(triage) => <StoppedCards triage={triage} snapshots={[snapshot]} />}
    </Loaded>
  );
}

const counted = (name: string, count: number): ReactNode => (
  <>
    {name} {count > 0 && <span className="text-muted font-normal tabular-nums">{number(count)}</span>}
  </>
);

export default function BoardTabs(props: WindowProps): ReactNode {
  const { snapshot } = props;
  const { blockedTotal, waitingTotal } = snapshot;
  const tabs = [
    { name: 'stopped', label: counted('Stopped', blockedTotal), content: <StoppedTab snapshot={snapshot} /> },
    { name: 'waiting', label: counted('Waiting', waitingTotal), content: <WaitingPanel snapshot={snapshot} /> },
    { name: 'reclaims', label: 'Reclaims', content: <ReclaimsTab {...props} /> },
    { name: 'estimates', label: 'Estimates 1× 4× 15×', content: <EstimatesTab {...props} /> },
    { name: 'dispatcher', label: 'Dispatcher', content: <DispatcherPanel snapshot={snapshot} /> },
  ];
  return (
    <Tabs
      label="More about this board"
      tabs={tabs}
      usual={blockedTotal > 0 && waitingTotal === 0 ? 'stopped' : 'waiting'}
    />
  );
}
