import { boughtNothing } from '@/lib/rules/runs/endings';
import { groupBy, unique } from '@/lib/util/collections';
import { tokensPerAgent } from './baseline';
import { Group, type PackedGroup } from './group';
import type { LedgerRun, Spend, Tariff } from './run-cost';
import { Tally, tidy } from './tally';
import { leadModelOf, Work, type Cell } from './work';

/** Raise it when what is summed changes, so that stored sums are made again. */
export const SUM_RULES = 4;
/** The longest list of cards, waves or runs in a report. */
export const LISTED = 8;

const DIMENSIONS = ['ending', 'profile', 'model', 'tenant'] as const;
export type Dimension = (typeof DIMENSIONS)[number];

/**
 * How much is summed. `totals` are the runs in all and by ending. An `outline` adds cards and work, which is all that a
 * comparison needs. `details` add the other dimensions, waves and heavy runs.
 */
export type Depth = 'totals' | 'outline' | 'details';

/** Enough of a card's or a wave's spend to rank it. */
export type Rank = [id: string, usd: number, tokens: number, lostUsd: number, lostTokens: number, lostRuns: number];
export const RANKINGS = {
  dearest: (a: Rank, b: Rank): number => b[1] - a[1] || b[2] - a[2] || (a[0] < b[0] ? -1 : 1),
  mostLost: (a: Rank, b: Rank): number => b[3] - a[3] || b[4] - a[4] || RANKINGS.mostRerun(a, b),
  mostRerun: (a: Rank, b: Rank): number => b[5] - a[5] || (a[0] < b[0] ? -1 : 1),
};

export type HeavyRun = [key: number, profile: string | null, tokensPerAgent: number];

type PackedGroups = [Dimension, string | null, PackedGroup][];

/** `totals` are small, and all that a budget or a metric needs. */
export interface PackedSums {
  totals: { total: PackedGroup; groups: PackedGroups };
  details?: { groups: PackedGroups; cards: Rank[]; waves: Rank[]; heaviest: HeavyRun[]; work: Cell[] };
}

function rankOf(id: string, run: LedgerRun, { usd, tokens }: Spend): Rank {
  const lost = Number(boughtNothing(run));
  return [id, usd ?? 0, tokens ?? 0, lost * (usd ?? 0), lost * (tokens ?? 0), lost];
}

function addRank(ranks: Map<string, Rank>, rank: Rank): void {
  const known = ranks.get(rank[0]);
  if (!known) return void ranks.set(rank[0], rank);
  known[1] = tidy(known[1] + rank[1]);
  known[2] += rank[2];
  known[3] = tidy(known[3] + rank[3]);
  known[4] += rank[4];
  known[5] += rank[5];
}

/** The attempts that end with this run, if it finished its card or is the card's latest. */
function attemptsClosedBy(run: LedgerRun, runsOfCard: LedgerRun[]): LedgerRun[] | null {
  if (runsOfCard.length === 1) return run.ending === null ? null : runsOfCard;
  const worked = runsOfCard.filter(({ hadWorker }) => hadWorker);
  const upTo = worked.findIndex(({ key }) => key === run.key);
  if (run.ending === null || (run.ending !== 'completed' && upTo < worked.length - 1)) return null;
  return worked.slice(worked.slice(0, upTo).findLastIndex(({ ending }) => ending === 'completed') + 1, upTo + 1);
}

/** This run was lost, and the card went on in other hands. `ownerOf` is null where they are not known. */
function gaveUpCard(run: LedgerRun, runsOfCard: LedgerRun[], ownerOf: (run: LedgerRun) => string | null): boolean {
  if (!boughtNothing(run)) return false;
  const later = runsOfCard.filter(({ hadWorker, runId }) => hadWorker && runId > run.runId);
  const finish = later.findIndex(({ ending }) => ending === 'completed');
  const owners = later.slice(0, finish === -1 ? undefined : finish + 1).map(ownerOf);
  return owners.some((owner) => owner !== null) && !owners.includes(ownerOf(run));
}

/** A set of runs, summed every way that a report shows. */
export class Sums {
  readonly total: Group;
  readonly work = new Work();
  readonly cards = new Map<string, Rank>();
  readonly waves = new Map<string, Rank>();
  readonly heaviest: HeavyRun[] = [];
  readonly by: Record<Dimension, Map<string | null, Group>> = {
    ending: new Map(),
    profile: new Map(),
    model: new Map(),
    tenant: new Map(),
  };

  constructor(
    private readonly tariff: Tariff,
    readonly depth: Depth = 'details',
  ) {
    this.total = new Group(tariff);
  }

  /** `retried` has every run, oldest first, of each card that has had more than one. */
  addRuns(runs: LedgerRun[], retried: Map<string, LedgerRun[]>): this {
    for (const run of runs) {
      const cost = new Tally(this.tariff).add(run).total;
      this.total.addRun(run, cost);
      this.group('ending', run.ending).addRun(run, cost);
      if (run.hadWorker && this.depth !== 'totals') this.addWorked(run, cost, retried.get(run.cardId) ?? [run]);
    }
    return this;
  }

  /** Of the cards whose runs are all here, only those that could head a list are kept. */
  pack(hasRunsElsewhere: (cardId: string) => boolean = () => true): Required<PackedSums> {
    const groupsOf = (dimensions: readonly Dimension[]): PackedGroups =>
      dimensions.flatMap((by) =>
        [...this.by[by]].map(([name, group]): PackedGroups[number] => [by, name, group.pack()]),
      );
    const cards = [...this.cards.values()];
    const whole = cards.filter(([id]) => !hasRunsElsewhere(id));
    const leaders = Object.values(RANKINGS).flatMap((ranking) => whole.toSorted(ranking).slice(0, LISTED));
    return {
      totals: { total: this.total.pack(), groups: groupsOf(DIMENSIONS.slice(0, 1)) },
      details: {
        groups: groupsOf(DIMENSIONS.slice(1)),
        cards: unique([...leaders, ...cards.filter(([id]) => hasRunsElsewhere(id))]),
        work: [...this.work.cells.values()],
        waves: [...this.waves.values()],
        heaviest: [...groupBy(this.heaviest, ([, profile]) => profile).values()].flatMap((own) =>
          own.sort((a, b) => b[2] - a[2]).slice(0, LISTED),
        ),
      },
    };
  }

  merge({ totals, details }: PackedSums): this {
    this.total.merge(totals.total);
    for (const [by, name, packed] of totals.groups) this.group(by, name).merge(packed);
    if (!details) return this;
    this.work.merge(details.work);
    details.cards.forEach((rank) => addRank(this.cards, rank));
    if (this.depth !== 'details') return this;
    for (const [by, name, packed] of details.groups) this.group(by, name).merge(packed);
    details.waves.forEach((rank) => addRank(this.waves, rank));
    this.heaviest.push(...details.heaviest);
    return this;
  }

  /** Adds another board's groups. Its cards, waves and runs are ranked apart, since their ids are its own. */
  include(other: Sums): this {
    this.total.merge(other.total.pack());
    this.work.merge(other.work.cells.values());
    for (const by of DIMENSIONS) for (const [name, group] of other.by[by]) this.group(by, name).merge(group.pack());
    return this;
  }

  private addWorked(run: LedgerRun, cost: Spend, runsOfCard: LedgerRun[]): void {
    const attempts = attemptsClosedBy(run, runsOfCard);
    if (attempts) this.total.addCard(attempts, false);
    this.work.addRun(run, cost, runsOfCard);
    addRank(this.cards, rankOf(run.cardId, run, cost));
    if (this.depth !== 'details') return;

    if (run.wave) addRank(this.waves, rankOf(run.wave.id, run, cost));
    if (cost.tokens) this.heaviest.push([run.key, run.profile, Math.round(tokensPerAgent(run))]);
    const tenant = this.group('tenant', run.tenant);
    tenant.addRun(run, cost);
    if (attempts) tenant.addCard(attempts, false);

    const credit = (group: Group, ownerOf: (run: LedgerRun) => string | null): void => {
      if (attempts || gaveUpCard(run, runsOfCard, ownerOf)) group.addCard(attempts ?? [run], true);
    };
    const profile = this.group('profile', run.profile);
    profile.addRun(run, cost);
    credit(profile, (own) => own.profile);

    const lead = leadModelOf(run);
    if (!run.parts || run.parts.length === 1) this.group('model', lead).addRun(run, cost);
    else
      for (const [model, parts] of groupBy(run.parts, ({ model }) => model))
        this.group('model', model).addRun(run, cost, parts);
    if (lead !== null) credit(this.group('model', lead), leadModelOf);
  }

  private group(by: Dimension, name: string | null): Group {
    const groups = this.by[by];
    return groups.get(name) ?? (groups.set(name, new Group(this.tariff)).get(name) as Group);
  }
}
