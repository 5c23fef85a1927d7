import type { CardRow, LiveCard, GatewayRun } from '@/lib/hermes/facts';
import { ReadError } from '@/lib/hermes/read-error';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { hostname } from 'node:os';
import { knownStateFile, stateFile, type Home } from './home';
import { isAlive, isBornAt, sharesPids } from './processes';
import { loggedExitOf } from './worker-log';

export type Liveness = 'alive' | 'dead' | 'unchecked';

/** What can be learnt about a running card's processes from outside the board. */
export interface WorkerProbe {
  worker: Liveness;
  agent: Liveness;
  /** How a dead worker exited, where its log says. */
  exitCode: number | null;
  /** `unverified`: a gateway ran it, and whether that holds it cannot be proved. */
  reservation: 'none' | 'reserved' | 'reserved_ownerless' | 'reserved_settled' | 'unverified';
}

/** A hold takes the countdown away, so it needs proof. `isNamedFile`: this is the very file that the dispatcher reads. */
function readReservation(
  file: string,
  isNamedFile: boolean,
  gateway: GatewayRun,
  isGone: boolean | null,
): WorkerProbe['reservation'] {
  const found = withStateFile(file, (state): WorkerProbe['reservation'] => {
    if (!state.has('session_admissions', 'status') || !gateway.sessionId || !gateway.requestId) return 'unverified';
    const admission = state.get(
      'SELECT status, outcome FROM {session_admissions} WHERE target_session_id = ? AND request_id = ?',
      gateway.sessionId,
      gateway.requestId,
    );
    if (admission?.status === 'terminal') return admission.outcome === 'interrupted' ? 'reserved_settled' : 'none';
    if (admission?.status === 'started') return isGone === null ? 'unverified' : isGone ? 'reserved_ownerless' : 'none';
    const isReserved = admission ? admission.status === 'queued' || admission.status === 'unknown' : isNamedFile;
    return !isReserved ? 'unverified' : isGone ? 'reserved_ownerless' : 'reserved';
  });
  return found instanceof ReadError ? 'unverified' : found;
}

/** Null where it seems so and is not proved. */
function isGatewayGone({ pid, birth }: GatewayRun, arePidsProvedOurs: boolean): boolean | null {
  const isThere = pid === null || (isAlive(pid) && isBornAt(pid, birth));
  return isThere ? false : isThere === false && arePidsProvedOurs ? true : null;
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
  if (!gateway) return { worker, exitCode, agent: 'unchecked', reservation: 'none' };

  const named = knownStateFile(home, gateway.stateFile);
  const file = named ?? stateFile(home, card.run?.profile ?? card.assignee ?? '');
  const isGone = isHere && isGatewayGone(gateway, sharesPids(card.workerFingerprint) ?? liveness === 'alive');
  return {
    worker,
    exitCode: gateway.exitCode ?? exitCode,
    agent: check(gateway.agentPid, { fingerprint: gateway.agentFingerprint }),
    reservation: file ? readReservation(file, named !== null, gateway, isGone) : 'unverified',
  };
}
