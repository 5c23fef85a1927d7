import { resolveHome } from '@/lib/hermes/host/home';
import { installGate } from '@/lib/hermes/write/gate-install';
import type { Hands } from '@/lib/hermes/write/hands';
import type { BudgetLimit } from '@/lib/rules/spend/budget';
import { Cast, MODELS } from './cast';
import { simulatedHands } from './hands';
import { writeCautionaryTales, writeChats, writePast } from './past';
import * as scenes from './scenes';
import type { SimBoard } from './sim-board';
import { SimHome } from './sim-home';
import { Workers, type Worker } from './workers';

/** Enough for a month and a day of the loop, so that it is not one more incident. */
export const DEMO_BUDGET: BudgetLimit = { board: null, unit: 'usd', limit: 2000 };
const TICK_SECONDS = 6;

/** Writes a simulated Hermes home. `step` moves it on to a later moment. */
export function createDemo(
  root: string,
  now: number,
  moreScenes: (stages: Record<'platform' | 'research' | 'nightly', scenes.Stage>) => Worker[] = () => [],
): { step: (now: number) => void; hands: (now: () => number) => Hands; close: () => void } {
  const home = new SimHome(root, Object.keys(MODELS));
  home.configure({ dispatch_interval_seconds: 10, dispatch_stale_timeout_seconds: 14400, max_in_progress: 24 });
  const platform = home.board('default', { name: 'Platform' });
  const research = home.board('research', { name: 'Research' });
  const docs = home.board('docs', { name: 'Docs', release: '0.20', journal: 'delete' });
  const nightly = home.board('nightly', { name: 'Nightly jobs', release: '0.18' });
  for (const profile of ['default', ...Object.keys(MODELS)]) home.state(profile);
  installGate(resolveHome({ home: root }, {}));

  home.gateway(now);
  const cast = new Cast(home);
  const atWork: Worker[] = [];
  home.together(() => {
    writeChats(cast, now);
    writePast(cast, platform, ['coder', 'coder', 'coder', 'analyst', 'reviewer'], 22, now);
    writePast(cast, research, ['researcher', 'researcher', 'analyst'], 9, now);
    writePast(cast, docs, ['writer', 'writer', 'reviewer'], 4, now);
    writePast(cast, nightly, ['coder'], 2, now);
    writeCautionaryTales(cast, platform, now);

    const on = (board: SimBoard): scenes.Stage => ({ cast, now, board });
    scenes.rejectedKey(on(platform), 3);
    atWork.push(...scenes.troubledRuns(on(platform)), ...scenes.healthyRuns(on(platform), ['coder', 'reviewer']));

    scenes.rejectedKey(on(research), 2);
    atWork.push(...scenes.healthyRuns(on(research), ['researcher']));
    scenes.rateLimit(on(research));
    atWork.push(scenes.stalledSwarm(on(research)));

    atWork.push(...scenes.healthyRuns(on(docs), ['writer', 'reviewer']));
    atWork.push(...moreScenes({ platform: on(platform), research: on(research), nightly: on(nightly) }));
  });

  const workers = new Workers(cast, atWork, now);
  let lastTickAt = now;
  const step = (at: number): void =>
    home.together(() => {
      workers.work(at);
      home.gateway(at);
      if (at - lastTickAt < TICK_SECONDS) return;
      lastTickAt = at;
      workers.dispatch([platform, research, docs], at);
    });
  return {
    step,
    hands: (clock) => simulatedHands([platform, research, docs, nightly], clock),
    close: () => home.close(),
  };
}
