import { ApiError } from '@/lib/contract/errors';
import type { Viewer } from '@/lib/contract/session';
import { isGateShut } from '@/lib/hermes/host/gate';
import { installGate, uninstallGate, type GateChange } from '@/lib/hermes/write/gate-install';
import type { ActionHost } from '@/lib/monitor/handle';
import { requireWriter } from '@/lib/service/permission';
import { beginDeed } from './deeds';

function summary(changes: GateChange[]): string {
  const changed = changes.filter(({ isChanged }) => isChanged).map(({ profile }) => profile);
  return [
    changed.length > 0 ? `Changed: ${changed.join(', ')}.` : 'Nothing was changed.',
    ...changes.flatMap(({ profile, trouble }) => (trouble ? `${profile}: ${trouble}` : [])),
  ].join(' ');
}

/** Installs or uninstalls the gate in the root and every profile, with an audit entry. */
export function changeGate(monitor: ActionHost, verb: 'install' | 'uninstall', viewer: Viewer): GateChange[] {
  requireWriter(monitor, viewer);
  const { home, now } = monitor;
  if (verb === 'uninstall' && (monitor.pauses().length > 0 || isGateShut(home, now)))
    throw new ApiError(
      409,
      'paused',
      'Work is paused, and removing the gate would let it go on. Resume it first. `lapsewatch resume --all` ends people’s pauses, and prints the command for each of a guardrail’s.',
    );
  const end = beginDeed(monitor, { action: `${verb}_gate`, actor: viewer.actor });
  let changes: GateChange[] | undefined;
  try {
    return (changes = (verb === 'install' ? installGate : uninstallGate)(home));
  } finally {
    const result = changes?.every(({ trouble }) => trouble === null) ? 'done' : 'failed';
    end(result, changes ? summary(changes) : 'It was cut short.');
  }
}
