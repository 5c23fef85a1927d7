import type { LiveCard } from '@/lib/hermes/facts';
import type { Home } from '@/lib/hermes/host/home';
import { probeWorker } from '@/lib/hermes/host/worker-probe';
import type { Observation } from '@/lib/rules/runs/forecast';
import { nowOf, type Clock } from './clock';

const REPROBE_MS = 5000;

interface Entry {
  claim: string;
  state: string;
  details: LiveCard['details'];
  probedMs: number;
  seen: Observation;
}

/** Looks at running cards' processes every few seconds, and remembers when each first looked as it does now. */
export class WorkerObserver {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly home: Home,
    private readonly clock: Clock,
  ) {}

  observe(card: LiveCard): Observation {
    const probedMs = this.clock.elapsedMs();
    const claim = [card.run?.id, card.workerPid, card.claimLock, card.claimExpires === null].join();
    const last = this.entries.get(card.id);
    if (last?.claim === claim && last.details === card.details && probedMs - last.probedMs < REPROBE_MS)
      return last.seen;

    const probe = probeWorker(this.home, card);
    const state = [claim, probe.worker, probe.agent].join();
    const seen = { ...probe, since: last?.state === state ? last.seen.since : nowOf(this.clock) };
    this.entries.set(card.id, { claim, state, details: card.details, probedMs, seen });
    return seen;
  }

  keepOnly(cardIds: string[]): void {
    const kept = new Set(cardIds);
    for (const id of this.entries.keys()) if (!kept.has(id)) this.entries.delete(id);
  }
}
