// How often the range for what is left of a wave holds, on simulated waves.
import { outlookFor, type Precedent } from '@/lib/rules/waves/outlook';
import { sumOf } from '@/lib/util/collections';
import { randomLcg, randomLogNormal } from 'd3-random';

const PACE = { tickSeconds: 60, workers: null };

/** Cards vary log-normally, a tenth of them need a second run, and a wave's own cards are alike by `likeness`. */
export function backtest(waves: number, precedents: number, likeness: number): { usd: number; seconds: number } {
  const random = randomLcg(0.3);
  const vary = (sigma: number): number => randomLogNormal.source(random)(0, sigma)();
  const card = (scale: number): Precedent => {
    const size = scale * vary(0.6) * (random() < 0.1 ? 2 : 1);
    return { profile: null, seconds: 600 * size, usd: 0.5 * size * vary(0.3) };
  };
  const held = { usd: 0, seconds: 0 };
  for (let wave = 0; wave < waves; wave += 1) {
    const history = Array.from({ length: precedents }, () => card(vary(likeness)));
    const workers = Array.from({ length: 2 + Math.floor(random() * 9) }, (_, index) => `worker ${index}`);
    const stages = [workers, ['verifier'], ['synthesizer']];
    const open = stages.flatMap((ids, index) =>
      ids.map((id) => ({ id, profile: null, parents: stages[index - 1] ?? [], isMember: true, elapsed: 0 })),
    );
    const scale = vary(likeness);
    const played = stages.map((ids) => ids.map(() => card(scale)));
    const truth = {
      usd: sumOf(played.flat(), ({ usd }) => usd ?? 0),
      seconds: sumOf(played, (stage) => Math.max(...stage.map(({ seconds }) => seconds + random() * PACE.tickSeconds))),
    };
    const outlook = outlookFor(open, history, PACE);
    for (const unit of ['usd', 'seconds'] as const) {
      const [low, high] = outlook?.[unit] ?? [NaN, NaN];
      held[unit] += Number(truth[unit] >= low && truth[unit] <= high) / waves;
    }
  }
  return held;
}
