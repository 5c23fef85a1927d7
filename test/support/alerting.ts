import { Alerter } from '@/lib/alerts/alerter';
import { senderWith } from '@/lib/alerts/channels/send';
import { CHATS } from './chats';
import { receiver } from './network';
import { world } from './world';

export const settingsFor = (hook, channels = [{ type: 'webhook' }], digestAt = null) => ({
  channels: channels.map((channel) => ({ url: hook.url, ...channel })),
  digestAt,
  baseUrl: 'https://watch.example',
  send: senderWith({}),
});

/** Alerts over a world. `channels` are given the receiver's address, and `answers` may be a chat's name. */
export async function alerting({ answers = [], channels = [{ type: 'webhook' }], digestAt = null, ...options } = {}) {
  const w = world(options);
  const hook = await receiver(CHATS[answers]?.(() => w.now) ?? answers);
  const settings = settingsFor(hook, channels, digestAt);
  let alerter;
  /** Lets time pass in steps. `each` plays Hermes's part. */
  const run = async (seconds, each = () => undefined, step = 10) => {
    if (alerter?.monitor !== w.monitor) {
      alerter = new Alerter(w.monitor, settings);
      w.outsideProblems = () => alerter.outbox.problems();
    }
    for (let passed = 0; passed < seconds; passed += step) {
      each(w.now);
      w.pass(step);
      alerter.evaluate();
      await alerter.outbox.flush();
    }
  };
  return { w, hook, run, settings, heard: () => hook.alerts().map(({ kind, state }) => `${kind} ${state}`) };
}
