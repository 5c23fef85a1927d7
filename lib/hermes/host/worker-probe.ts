import type { GatewayRun } from '@/lib/hermes/board/gateway-run';
import type { CardRow, LiveCard } from '@/lib/hermes/facts';
import { ReadError } from '@/lib/hermes/read-error';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { hostname } from 'node:os';
import { knownStateFile, stateFile, type Home } from './home';
import { isAlive, sharesPids } from './processes';
import { loggedExitOf } from './worker-log';

export type Liveness = 'alive' | 'dead' | 'unchecked';

/** What can be learnt about a running card's processes from outside the board. */
export interface WorkerProbe {
  worker: Liveness;
  agent: Liveness;
  /** How a dead worker exited, where its log says. */
  exitCode: number | null;
  /** `unverified`: a gateway ran it, and its admission record cannot be read. */
  hold: 'none' | 'held' | 'held_ownerless' | 'held_settled' | 'unverified';
}

function readHold(file: string | null, gateway: GatewayRun, isGatewayGone: boolean): WorkerProbe['hold'] {
  if (!file) return 'unverified';
  const hold = withStateFile(file, (state): WorkerProbe['hold'] => {
    if (!state.has('session_admissions', 'status')) return 'unverified';
    const admission = state.get(
      'SELECT status, outcome FROM {session_admissions} WHERE target_session_id = ? AND request_id = ?',
      gateway.sessionId,
      gateway.requestId,
    );
    if (admission?.status === 'terminal') return admission.outcome === 'interrupted' ? 'held_settled' : 'none';
    if (isGatewayGone) return 'held_ownerless';
    return admission?.status === 'started' ? 'none' : 'held';
  });
  return hold instanceof ReadError ? 'unverified' : hold;
}

export const isClaimedHere = ({ claimLock }: Pick<CardRow, 'claimLock'>): boolean =>
  claimLock?.startsWith(`${hostname()}:`) ?? false;

/** Pids can be checked only for a claim made on this host and among our own pids. `arePidsForeign` settles a doubt. */
export function probeWorker(home: Home, logFolder: string, card: LiveCard, arePidsForeign: boolean): WorkerProbe {
  const isHere = isClaimedHere(card) && (sharesPids(card.workerFingerprint) ?? !arePidsForeign);
  const check = (pid: number | null, identity?: Parameters<typeof isAlive>[1]): Liveness => {
    if (!isHere || pid === null) return 'unchecked';
    return isAlive(pid, identity) ? 'alive' : 'dead';
  };
  const liveness = check(card.workerPid, { fingerprint: card.workerFingerprint });
  const exitCode =
    liveness !== 'alive' && card.workerPid !== null && isClaimedHere(card) ? loggedExitOf(logFolder, card) : null;
  const worker = exitCode === null ? liveness : 'dead';
  const { gateway } = card.details;
  if (!gateway) return { worker, exitCode, agent: 'unchecked', hold: 'none' };

  const file = knownStateFile(home, gateway.stateFile) ?? stateFile(home, card.run?.profile ?? card.assignee ?? '');
  const isGatewayGone = check(gateway.pid, { bornAt: gateway.birth }) === 'dead';
  return {
    worker,
    exitCode: gateway.exitCode ?? exitCode,
    agent: check(gateway.agentPid),
    hold: readHold(file, gateway, isGatewayGone),
  };
}
