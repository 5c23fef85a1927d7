// The settings page asks this as a person types. The target is 150 ms.
import type { Launched } from '@/test/support/launch';
import type { Recorder } from './record';
import { stallDuring } from './server';
import { percentile, sample, timedGet } from './timing';

const ALL_LIMITS = '/api/limits/preview?run_usd=1&card_usd=2&wave_usd=10&day_usd=200&month_usd=5000';

export async function limitPreview(server: Launched, record: Recorder): Promise<void> {
  const ask = async (): Promise<number> => (await timedGet(server.url + ALL_LIMITS)).ms;
  record('What five limits would have done', percentile(await sample(10, 50, ask), 0.5));
  record('What five limits would have done: longest stall', await stallDuring(server, ask));
}
