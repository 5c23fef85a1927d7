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

function addRank(ranks: Map<string, Rank>, rank: Rank): void {
  const known = ranks.get(rank[0]);
  if (!known) return void ranks.set(rank[0], rank);
  const [id, usd, tokens, lostUsd, lostTokens, lostRuns] = rank;
  ranks.set(id, [
    id,
    tidy(known[1] + usd),
    known[2] + tokens,
    tidy(known[3] + lostUsd),
    known[4] + lostTokens,
    known[5] + lostRuns,
  ]);
}

/** The attempts that end with this run, if it finished its card or is the card's latest. */
function attemptsClosedBy(run: LedgerRun, runsOfCard: LedgerRun[]): LedgerRun[] | null {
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

  constructor(private readonly tariff: Tariff) {
    this.total = new Group(tariff);
  }

  /** `retried` has every run, oldest first, of each card that has had more than one. */
  addRuns(runs: LedgerRun[], retried: Map<string, LedgerRun[]>): this {
    for (const run of runs) {
      const cost = new Tally(this.tariff).add(run).total;
      this.total.addRun(run, cost);
      this.group('ending', run.ending).addRun(run, cost);
      if (run.hadWorker) this.addWorked(run, cost, retried.get(run.cardId) ?? [run]);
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
    for (const [by, name, packed] of [...totals.groups, ...(details?.groups ?? [])]) this.group(by, name).merge(packed);
    this.work.merge(details?.work ?? []);
    details?.cards.forEach((rank) => addRank(this.cards, rank));
    details?.waves.forEach((rank) => addRank(this.waves, rank));
    details?.heaviest.forEach((run) => this.heaviest.push(run));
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
    const [profile, tenant] = [this.group('profile', run.profile), this.group('tenant', run.tenant)];
    profile.addRun(run, cost);
    tenant.addRun(run, cost);
    const models = [...groupBy(run.parts ?? [], ({ model }) => model)];
    for (const [model, parts] of models) this.group('model', model).addRun(run, cost, parts);
    if (!run.parts) this.group('model', null).addRun(run, cost);
    this.work.addRun(run, cost, runsOfCard);

    const attempts = attemptsClosedBy(run, runsOfCard);
    if (attempts) for (const group of [this.total, tenant]) group.addCard(attempts, false);
    const credit = (group: Group, ownerOf: (run: LedgerRun) => string | null): void => {
      if (attempts || gaveUpCard(run, runsOfCard, ownerOf)) group.addCard(attempts ?? [run], true);
    };
    credit(profile, (own) => own.profile);
    const lead = leadModelOf(run);
    if (lead !== null) credit(this.group('model', lead), leadModelOf);

    const { usd, tokens } = cost;
    const lost = Number(boughtNothing(run));
    const rankAs = (id: string): Rank => [id, usd ?? 0, tokens ?? 0, lost * (usd ?? 0), lost * (tokens ?? 0), lost];
    addRank(this.cards, rankAs(run.cardId));
    if (run.wave) addRank(this.waves, rankAs(run.wave.id));
    if (tokens) this.heaviest.push([run.key, run.profile, Math.round(tokensPerAgent(run))]);
  }

  private group(by: Dimension, name: string | null): Group {
    const group = this.by[by].get(name) ?? new Group(this.tariff);
    this.by[by].set(name, group);
    return group;
  }
}
