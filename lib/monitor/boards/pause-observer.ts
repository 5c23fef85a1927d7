import type { Pause } from '@/lib/contract/pauses';
import type { LiveCard } from '@/lib/hermes/facts';
import { readGateRecord, type GateRecord } from '@/lib/hermes/host/gate';
import { hasGate } from '@/lib/hermes/host/gate-installs';
import { nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';
import type { Surroundings } from '@/lib/rules/assess';
import { covers } from '@/lib/rules/pauses/pause';
import type { WaveIndex } from '@/lib/rules/waves/membership';
import { unlessStoreFails } from '@/lib/store/faults';
import type { Ledger } from '@/lib/store/ledger';
import type { ParkedCard } from '@/lib/store/pauses';
import { memoised } from '@/lib/util/collections';

/** With no pause over it, a run's record only says whether it has a gate, which changes once. */
const REREAD_MS = 5000;

type Seen = Pick<Surroundings, 'pausesOver' | 'gateOf' | 'isParked'> & { pauses: Pause[] };

/** What pauses mean for one board's cards, and what its workers' gates say. */
export class PauseObserver {
  private parked: ParkedCard[] = [];
  private records = new Map<string, { record: GateRecord | null; runId?: number; readMs: number }>();

  constructor(
    private readonly ledger: Ledger,
    private readonly world: World,
  ) {}

  look(waves: WaveIndex, name: string): Seen {
    const { home, clock, config, pauseFacts } = this.world;
    const { slug } = this.ledger.ref;
    const pauses = pauseFacts.inForce(nowOf(clock), [{ slug, name }]).filter(({ board }) => (board ?? slug) === slug);
    this.parked = unlessStoreFails(() => this.ledger.view.parkedCards(), this.parked);
    const parked = new Set(this.parked.map(({ eventId, cardId }) => `${eventId} ${cardId}`));
    const profileOf = ({ run, assignee }: LiveCard): string | null =>
      run?.profile ?? assignee ?? config.defaultAssignee;
    const pausesOver = (card: LiveCard): Pause[] =>
      pauses.filter((pause) =>
        covers(pause, {
          board: slug,
          cardId: card.id,
          profile: profileOf(card),
          wave: waves.of(card.id)?.root ?? null,
        }),
      );
    const isInstalled = memoised((profile: string) => hasGate(home, profile));
    const known = this.records;
    this.records = new Map();

    const gateOf = (card: LiveCard): ReturnType<Seen['gateOf']> => {
      const [last, nowMs] = [known.get(card.id), clock.elapsedMs()];
      const stands =
        last && last.runId === card.run?.id && !last.record?.waitingSince && nowMs - last.readMs < REREAD_MS;
      const read =
        stands && pausesOver(card).length === 0
          ? last
          : { record: readGateRecord(home, slug, card.id), runId: card.run?.id, readMs: nowMs };
      this.records.set(card.id, read);
      return { record: read.record, isInstalled: isInstalled(profileOf(card) ?? '') };
    };
    return {
      pauses,
      pausesOver,
      gateOf,
      isParked: ({ id, details }) => parked.size > 0 && parked.has(`${details.scheduledEventId} ${id}`),
    };
  }
}
