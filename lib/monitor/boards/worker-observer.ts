import type { LiveCard } from '@/lib/hermes/facts';
import { probeWorker } from '@/lib/hermes/host/worker-probe';
import { ownHeartbeatOf, type Observation } from '@/lib/rules/runs/forecast';
import { isRenewedWhileReserved } from '@/lib/rules/self-check/watched-run';
import { nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';

const REPROBE_MS = 5000;

interface Entry {
  claim: string;
  state: string;
  details: LiveCard['details'];
  heartbeatAt: number | null;
  probedMs: number;
  /** When its admission came to look like a reservation. One that was there at the first look may be of any age. */
  reservedSince: number | null;
  seen: Observation;
}

/** Looks at running cards' processes every few seconds, and remembers when each first looked as it does now. */
export class WorkerObserver {
  private readonly entries = new Map<string, Entry>();
  /** A worker of this board has been seen to beat with no such pid here, so a matching host name means nothing. */
  private arePidsForeign = false;

  constructor(
    private readonly world: World,
    private readonly logFolder: string,
  ) {}

  observe(card: LiveCard): Observation {
    const probedMs = this.world.clock.elapsedMs();
    const claim = [card.run?.id, card.workerPid, card.claimLock, card.claimExpires === null].join();
    const last = this.entries.get(card.id);
    const isRecent =
      last?.details === card.details && last.heartbeatAt === card.heartbeatAt && probedMs - last.probedMs < REPROBE_MS;
    if (last?.claim === claim && isRecent) return last.seen;

    // A worker that beats after its pid was gone is alive, so Hermes's pids are not ours.
    const hasBeatenSince =
      last?.claim === claim && last.seen.worker === 'dead' && (ownHeartbeatOf(card) ?? 0) > last.seen.since;
    if (hasBeatenSince) this.arePidsForeign = true;
    const probe = probeWorker(this.world.home, this.logFolder, card, this.arePidsForeign);
    const state = [claim, probe.worker, probe.agent].join();
    const now = nowOf(this.world.clock);
    // A reservation that comes of a gateway's death or an interruption follows a time of rightful renewals.
    const wasReservedSince =
      last?.claim === claim ? last.reservedSince : probe.reservation === 'reserved' ? -Infinity : null;
    const reservedSince =
      probe.reservation === 'none'
        ? null
        : probe.reservation === 'unverified'
          ? wasReservedSince
          : (wasReservedSince ?? now);
    const reservation = isRenewedWhileReserved(card.details.gateway?.renewedAt ?? null, reservedSince)
      ? 'unverified'
      : probe.reservation;
    const seen = { ...probe, reservation, since: last?.state === state ? last.seen.since : now };
    const { details, heartbeatAt } = card;
    this.entries.set(card.id, { claim, state, details, heartbeatAt, probedMs, reservedSince, seen });
    return seen;
  }

  keepOnly(cardIds: string[]): void {
    const kept = new Set(cardIds);
    for (const id of this.entries.keys()) if (!kept.has(id)) this.entries.delete(id);
  }
}
