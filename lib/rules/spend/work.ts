// Runs that ended and were put to use, counted by model and by cost, so that two periods can be laid side by side.
import type { UsagePart } from '@/lib/hermes/facts';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { groupBy, sumOf } from '@/lib/util/collections';
import { tokensOf, type LedgerRun, type Spend } from './run-cost';
import { tidy } from './tally';

/** Runs count as alike if their costs lie in one band. Each is a quarter dearer than the last. */
const BAND = { ratio: 1.25, firstUsd: 0.001 };

const bandOf = (usd: number): number =>
  usd < BAND.firstUsd ? 0 : 1 + Math.floor(Math.log(usd / BAND.firstUsd) / Math.log(BAND.ratio));

export const boundsOfBand = (band: number): [low: number, high: number] => [
  band === 0 ? 0 : BAND.firstUsd * BAND.ratio ** (band - 1),
  BAND.firstUsd * BAND.ratio ** band,
];

export const wasPutToUse = (run: LedgerRun): boolean => run.hadWorker && run.endedAt !== null && !boughtNothing(run);

function busiestModelOf(parts: UsagePart[]): string | undefined {
  const models = [...groupBy(parts, ({ model }) => model)];
  return models.sort(([, a], [, b]) => sumOf(b, tokensOf) - sumOf(a, tokensOf))[0]?.[0];
}

/** The model of the worker's own conversation. Subagents can outspend it, but their parts come after its own. */
export function leadModelOf({ parts, subagents }: LedgerRun): string | null {
  return (parts && parts.length > 1 && subagents === 0 ? busiestModelOf(parts) : parts?.[0]?.model) ?? null;
}

/** The model that did most of the subagents' work, if that is another than the worker's own. */
function helperModelOf(run: LedgerRun): string | undefined {
  if (run.subagents === 0) return undefined;
  const lead = leadModelOf(run);
  return busiestModelOf(run.parts?.filter(({ model }) => model !== lead) ?? []);
}

/** A plan's tokens are known to add nothing to the bill. */
export const isCostKnown = ({ pricing }: Spend): boolean => pricing === 'priced' || pricing === 'included';

export interface Cell {
  model: string | null;
  helper?: string;
  /** Null where the cost is not wholly known. `usd` is then the part that is. */
  band: number | null;
  /** Runs without a band are told apart by their tokens, in powers of two. */
  size?: number;
  runs: number;
  usd: number;
  /** Runs that took up a card on which work had already been put to use. */
  returns: number;
}

export class Work {
  readonly cells = new Map<string, Cell>();

  get runs(): number {
    return sumOf([...this.cells.values()], ({ runs }) => runs);
  }

  addRun(run: LedgerRun, cost: Spend, runsOfCard: LedgerRun[]): void {
    if (!wasPutToUse(run)) return;
    const { usd, tokens } = cost;
    const band = isCostKnown(cost) ? bandOf(usd ?? 0) : null;
    const size = band === null && tokens ? Math.floor(Math.log2(tokens)) : undefined;
    const returns = Number(runsOfCard.some((other) => other.runId < run.runId && wasPutToUse(other)));
    this.add({ model: leadModelOf(run), helper: helperModelOf(run), band, size, runs: 1, usd: usd ?? 0, returns }, 1);
  }

  merge(cells: Iterable<Cell>, sign: 1 | -1 = 1): this {
    for (const cell of cells) this.add(cell, sign);
    return this;
  }

  private add({ model, helper, band, size, runs, usd, returns }: Cell, sign: 1 | -1): void {
    const key = `${band} ${size} ${model ?? ''} ${helper ?? ''}`;
    const cell = this.cells.get(key) ?? { model, helper, band, size, runs: 0, usd: 0, returns: 0 };
    cell.runs += sign * runs;
    cell.usd = tidy(cell.usd + sign * usd);
    cell.returns += sign * returns;
    if (cell.runs === 0) this.cells.delete(key);
    else this.cells.set(key, cell);
  }
}
