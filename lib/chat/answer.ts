import type { Channel } from '@/lib/alerts/alert';
import { isApiError } from '@/lib/contract/errors';
import type { Reconciler } from '@/lib/control/reconciler';
import { ledgerHome } from '@/lib/hermes/host/home';
import type { ChatMessage } from '@/lib/hermes/write/chat';
import { log, logFailure } from '@/lib/log/log';
import { subjectOfCode } from '@/lib/store/chat-codes';
import { Orders, type ChatHost } from './orders';
import { statusLines, waitingLines } from './status';
import { HELP, plain, showsTitles, unlistedText } from './words';

export interface Chat {
  monitor: ChatHost;
  reconciler: Reconciler;
  channels: () => Channel[];
}

const VERBS = ['pause', 'resume', 'keep', 'hold', 'unblock'] as const;

/** An IRC server lets only one person have a nickname, in whichever case. Other alphabets' cases are other people's. */
function isSameId(platform: string, a: string, b: string): boolean {
  const folded = (id: string): string => id.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return platform === 'irc' ? folded(a) === folded(b) : a === b;
}

async function obey(monitor: ChatHost, orders: Orders, words: string): Promise<string[]> {
  const [, first = '', typed = '', rest = ''] = /^(\S+)\s*(\S*)\s*([^]*)$/.exec(words) ?? [];
  const verb = VERBS.find((own) => own === first.toLowerCase());
  // A phone's keyboard ends a message with a full stop.
  const code = typed.toLowerCase().replace(/[.,!:]+$/, '');
  if (!verb || (rest && verb !== 'resume' && verb !== 'unblock')) return HELP;
  if (verb === 'pause' && (!code || code === 'all')) return orders.pause(null);
  const subject = code ? subjectOfCode(monitor.store, ledgerHome(monitor.home), code) : null;
  if (!subject && verb === 'resume') {
    const waiting = waitingLines(monitor, []);
    const lead = code ? 'No alert has that code, so nothing was done.' : '';
    return [
      `${lead} ${waiting.length > 0 ? 'Say which, by its code.' : 'Nothing is paused or held.'}`.trim(),
      ...waiting,
    ];
  }
  if (!code) return HELP;
  if (!subject) return ['No alert has that code, so nothing was done. Send /lapsewatch for the present ones.'];
  return orders[verb](subject, rest);
}

function refusalText(error: unknown, hasTitles: boolean): string {
  if (!isApiError(error)) {
    logFailure(error, { part: 'chat' });
    return 'Lapsewatch met a fault, and its log says more. Send /lapsewatch to see where things stand.';
  }
  if (error.code === 'forbidden') return 'You are listed as a viewer, and this needs an operator. Nothing was done.';
  // What Hermes printed can quote a card.
  return plain(hasTitles ? error.message : error.message.replace(/ Hermes said: [^]*/, ''));
}

/** The reply to one `/lapsewatch` message. */
export async function answer({ monitor, reconciler, channels }: Chat, { sender, words }: ChatMessage): Promise<string> {
  if (!sender) return 'Hermes did not say who sent this, so it is refused.';
  const { platform, id } = sender;
  const listed = monitor.policy.chatSenders.find((own) => own.platform === platform && isSameId(platform, own.id, id));
  if (!listed) {
    log.info({ platform, sender: id }, 'A chat message from an unlisted sender was refused');
    return unlistedText(sender);
  }
  const hasTitles = showsTitles(channels(), sender);
  const viewer = { role: listed.role, actor: `${platform} chat`, hasToken: true };
  try {
    const orders = new Orders(monitor, reconciler, viewer, listed.name);
    return (words.trim() ? await obey(monitor, orders, words.trim()) : statusLines(monitor, hasTitles)).join('\n');
  } catch (error) {
    return refusalText(error, hasTitles);
  }
}
