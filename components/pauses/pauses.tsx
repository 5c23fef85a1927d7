import { lazily } from '@/components/ui/lazily';
import { useState, type ReactNode } from 'react';
import type { PauseRowsProps } from './pause-rows';

const PauseRows = lazily(async () => (await import('./pause-rows')).PauseRows);

/** Most pages never see a pause, so the rows' code comes with the first. They then stay, to show a pause's end. */
export function Pauses(props: PauseRowsProps): ReactNode {
  const [hasSeenOne, setSeenOne] = useState(false);
  if (!hasSeenOne && props.live.snapshots.some(({ pauses }) => pauses.length > 0)) setSeenOne(true);
  return hasSeenOne && <PauseRows {...props} />;
}
