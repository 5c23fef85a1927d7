// The answer to "am I covered tonight?".
import type { Cover, CoverItem, GapCode } from '@/lib/contract/cover';
import type { Coverage } from '@/lib/contract/set-up';
import type { SettingsView, ShownChannel } from '@/lib/contract/settings';
import type { Snapshot } from '@/lib/contract/snapshot';

/** True of every set-up, so they are a footnote. */
export const isInherent = ({ code }: CoverItem<GapCode>): boolean =>
  code === 'side_calls' || code === 'lapsewatch_down';

export const isCapped = ({ acts }: Cover): boolean => acts.some(({ code }) => !code.endsWith('_loop'));

/** Each board's cover holds only the budgets that apply to it. */
export function coverOfAll(snapshots: Snapshot[]): Cover | null {
  const covers = snapshots.flatMap(({ cover }) => cover ?? []);
  const once = <Item extends { text: string }>(items: Item[]): Item[] => [
    ...new Map(items.map((item) => [item.text, item])).values(),
  ];
  if (covers.length === 0) return null;
  return { acts: once(covers.flatMap(({ acts }) => acts)), gaps: once(covers.flatMap(({ gaps }) => gaps)) };
}

/** Whether one of these channels takes the alert of each limit that acts. */
export const tellOfPauses = (channels: ShownChannel[], { acts }: Cover): boolean =>
  acts.every(({ code }) =>
    channels.some(
      ({ kinds }) => !kinds || kinds.includes('guardrail') || (code === 'pause_budget' && kinds.includes('budget')),
    ),
  );

function isHeard({ channels, settings, canSend }: SettingsView, cover: Cover): boolean {
  const proven = settings.alerts?.channels?.filter((_, index) => channels[index]?.lastSentAt) ?? [];
  return canSend && channels.every(({ failedAt }) => failedAt === null) && tellOfPauses(proven, cover);
}

/** A viewer has no `view`, and knows of the channels only what the snapshots' problems say. */
export function answerOf(snapshots: Snapshot[], gates: Coverage['gates'], view: SettingsView | undefined): string {
  const cover = coverOfAll(snapshots);
  if (!cover) return 'That is not known, since no board can be read.';
  if (!isCapped(cover)) return 'No. Nothing stops spending by itself.';
  const isGated = gates.length > 0 && gates.every(({ state }) => state !== 'missing');
  const isTold = view ? isHeard(view, cover) : deliveryTrouble(snapshots) === undefined;
  if (!cover.gaps.every(isInherent) || !isGated || !isTold) return 'Partly. Limits are in force, with gaps.';
  return `Yes. Limits are in force${view ? ', and alerts arrive' : ''}.`;
}

export const deliveryTrouble = (snapshots: Snapshot[]): string | undefined =>
  snapshots.flatMap(({ problems }) => problems).find(({ code }) => code === 'alert_delivery')?.message;
