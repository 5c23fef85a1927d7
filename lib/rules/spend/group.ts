import type { UsagePart } from '@/lib/hermes/facts';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { sumOf } from '@/lib/util/collections';
import { measuredTokens } from './baseline';
import { madeNoCall, secondsRun, type LedgerRun, type Spend, type Tariff } from './run-cost';
import { Tally } from './tally';
import { isCostKnown } from './work';

/** Fewer cards than this say nothing about a profile or a model. */
export const ENOUGH_CARDS = 5;
/** Times to finish are kept in buckets a tenth apart, each with its mean. */
const BUCKET_RATIO = Math.log(1.1);

export interface CostPerCard extends Pick<Spend, 'tokens' | 'usd' | 'pricing'> {
  cards: number;
  /** The average is over these: the cards whose every run was measured. */
  measuredCards: number;
}

/** Each figure is null where it would rest on too few cards. */
export interface Worth {
  cards: number;
  finishedCards: number;
  finishedShare: number | null;
  perFinishedCard: CostPerCard | null;
  /** Worker time, with retries. Only profiles and models have it. */
  medianSeconds: number | null;
}

export interface Slice extends Spend {
  /** Null for runs with no profile or tenant, and for unmeasured runs among models. */
  name: string | null;
  lost: Spend;
}

const RECORDS = ['all', 'lost', 'finished', 'counts'] as const;
type RecordName = (typeof RECORDS)[number];

/** Each sum goes by its name, and is left out while it is zero. */
export type PackedGroup = Partial<Record<RecordName, Record<string, number>>> & {
  times?: [bucket: number, cards: number, seconds: number][];
};

/** The sums of any set of runs. Groups add and subtract, so a window is the sum of its days. */
export class Group {
  readonly all: Tally;
  readonly lost: Tally;
  readonly counts = {
    allRuns: 0,
    endedRuns: 0,
    /** Their cost is not wholly known. */
    unknownRuns: 0,
    /** Of those, the ones that have a price for some of their work. */
    partlyPricedRuns: 0,
    noCallRuns: 0,
    lostNoCallRuns: 0,
    cards: 0,
    finishedCards: 0,
    measuredCards: 0,
    lostSeconds: 0,
    handoffs: 0,
    changed: 0,
    verified: 0,
    retry: 0,
    risk: 0,
    lateRuns: 0,
    lateTokens: 0,
    lateUsd: 0,
  };
  /** Every attempt of the cards that finished and were wholly measured. */
  private readonly finished: Tally;
  private readonly times = new Map<number, { cards: number; seconds: number }>();
  private readonly records: Record<RecordName, Record<string, number>>;

  constructor(private readonly tariff: Tariff) {
    this.all = new Tally(tariff);
    this.lost = new Tally(tariff);
    this.finished = new Tally(tariff);
    this.records = { all: this.all.sums, lost: this.lost.sums, finished: this.finished.sums, counts: this.counts };
  }

  /** `cost` is the whole run's, for a caller that has it. `parts` narrows the run to some of its models. */
  addRun(
    run: LedgerRun,
    cost: Spend = Tally.of([run], this.tariff).total,
    parts: UsagePart[] | null = run.parts,
  ): void {
    const { counts } = this;
    counts.allRuns += 1;
    if (!run.hadWorker) return;
    this.all.add(run, parts);
    counts.endedRuns += Number(run.ending !== null);
    counts.unknownRuns += Number(!isCostKnown(cost));
    counts.partlyPricedRuns += Number(cost.pricing === 'partial');
    counts.noCallRuns += Number(madeNoCall(run));
    if (boughtNothing(run)) {
      counts.lostNoCallRuns += Number(madeNoCall(run));
      this.lost.add(run, parts);
      counts.lostSeconds += secondsRun(run);
    }
    counts.handoffs += Number(run.answered !== null);
    for (const question of run.answered ?? []) counts[question] += 1;
    if (run.lateTokens === 0) return;
    const { tokens, usd } = new Tally(this.tariff).add(run, parts).total;
    const share = Math.min(1, run.lateTokens / (measuredTokens(run) || 1));
    counts.lateRuns += 1;
    counts.lateTokens += Math.round(share * (tokens ?? 0));
    counts.lateUsd += share * (usd ?? 0);
  }

  /** A card is counted once, with its last attempt. */
  addCard(attempts: LedgerRun[], isTimed: boolean): void {
    this.counts.cards += 1;
    if (attempts.at(-1)?.ending !== 'completed') return;
    this.counts.finishedCards += 1;
    const seconds = sumOf(attempts, secondsRun);
    if (isTimed) this.addTime(Math.round(Math.log1p(seconds) / BUCKET_RATIO), 1, seconds);
    if (attempts.some(({ parts }) => !parts)) return;
    this.counts.measuredCards += 1;
    for (const run of attempts) this.finished.add(run);
  }

  pack(): PackedGroup {
    const packed: PackedGroup = {};
    for (const record of RECORDS)
      for (const [name, sum] of Object.entries(this.records[record]))
        if (sum !== 0) (packed[record] ??= {})[name] = Number.isInteger(sum) ? sum : Math.round(sum * 1e11) / 1e11;
    for (const [bucket, { cards, seconds }] of this.times) (packed.times ??= []).push([bucket, cards, seconds]);
    return packed;
  }

  merge(packed: PackedGroup, sign: 1 | -1 = 1): this {
    for (const record of RECORDS) {
      const sums = this.records[record];
      const values = packed[record];
      for (const name in values) sums[name] = (sums[name] ?? 0) + sign * (values[name] ?? 0);
    }
    packed.times?.forEach((time) => this.addTime(time[0], sign * time[1], sign * time[2]));
    return this;
  }

  slice(name: string | null): Slice {
    return Object.assign(this.all.total, { name, lost: this.lost.total });
  }

  /** The mean cost of a finished card, with all its retries, including those before the window. */
  get perFinishedCard(): CostPerCard {
    const { finishedCards: cards, measuredCards } = this.counts;
    const { tokens, usd, pricing } = this.finished.total;
    const mean = (sum: number | null): number | null =>
      sum === null || measuredCards === 0 ? null : sum / measuredCards;
    return {
      cards,
      measuredCards,
      tokens: mean(tokens),
      usd: mean(usd),
      pricing: measuredCards ? pricing : 'unmeasured',
    };
  }

  get worth(): Worth {
    const { cards, finishedCards, measuredCards } = this.counts;
    return {
      cards,
      finishedCards,
      finishedShare: cards >= ENOUGH_CARDS ? finishedCards / cards : null,
      perFinishedCard: measuredCards >= ENOUGH_CARDS ? this.perFinishedCard : null,
      medianSeconds:
        finishedCards >= ENOUGH_CARDS && this.times.size > 0
          ? Math.round((this.nthTime((finishedCards - 1) >> 1) + this.nthTime(finishedCards >> 1)) / 2)
          : null,
    };
  }

  private nthTime(position: number): number {
    let passed = 0;
    const [, bucket] =
      [...this.times].sort(([a], [b]) => a - b).find(([, { cards }]) => (passed += cards) > position) ?? [];
    return bucket ? bucket.seconds / bucket.cards : 0;
  }

  private addTime(bucket: number, cards: number, seconds: number): void {
    const known = this.times.get(bucket);
    if (!known) return void this.times.set(bucket, { cards, seconds });
    known.cards += cards;
    known.seconds += seconds;
  }
}
