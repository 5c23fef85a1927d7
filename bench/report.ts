// A week's report, on a ledger that holds a year.
import type { Report } from '@/lib/contract/report';
import { unixNow } from '@/lib/monitor/clock';
import { Store } from '@/lib/store/store';
import { join } from 'node:path';
import { fillLedger, smallHome } from './other-shapes';
import type { Recorder } from './record';
import { backfillOf, served, stallDuring } from './server';
import { medianGet, timedGet } from './timing';

const DAY = 86400;

export async function weekOfAYear(folder: string, record: Recorder): Promise<void> {
  const bench = smallHome(folder);
  await served(bench, backfillOf);
  const store = new Store(join(folder, 'data'));
  fillLedger(store, 200_000);
  store.write(() =>
    store.run(
      `UPDATE runs SET result = 'Moved the report, and kept the old columns until the next release.',
         open_risk = iif(id % 20, NULL, 'One test still fails.'), answered = iif(id % 7, 'changed verified', 'changed'),
         ready_at = started_at - 30,
         card_time = json_object('queued', 30, 'running', ended_at - started_at, 'rateLimited', 0, 'waitingForPerson', 0)
       WHERE ending = 'completed'`,
    ),
  );
  store.close();
  await served(bench, async (server) => {
    await backfillOf(server);
    const last = (days: number): string => `${server.url}/api/report?since=${unixNow() - days * DAY}`;
    const stall = await stallDuring(server, async () => {
      const { ms, body } = await timedGet(last(7));
      if ((JSON.parse(body) as Report).flow.cards < 3000) throw new Error('The report lacks the week’s cards.');
      record('A week’s report, first request', ms);
      record('A week’s report, later requests', await medianGet(last(7), 20));
    });
    record('A week’s report: longest stall', stall);
    record('A year’s report: longest stall', await stallDuring(server, () => timedGet(last(365))));
  });
  bench.home.close();
}
