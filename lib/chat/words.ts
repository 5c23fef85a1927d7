import type { Channel } from '@/lib/alerts/alert';
import { defused } from '@/lib/alerts/channels/hermes';
import type { ChatMessage } from '@/lib/hermes/write/chat';
import { cut } from '@/lib/util/format';

type Sender = NonNullable<ChatMessage['sender']>;

const LINE_LENGTH = 400;

export const HELP = [
  '/lapsewatch says what needs you, with a code for each thing that can be answered here.',
  'Follow it with pause, resume, keep, hold or unblock, and the code. With no code, pause pauses all work.',
  'After the code, resume takes how much more may be spent, and unblock takes a note for the worker.',
];

/** The gateway treats a reply as `hermes send` treats a message, and also attaches any file whose path is in it. */
export const plain = (text: string): string => defused(cut(text, LINE_LENGTH)).replaceAll('/', '/\u2060');

export function unlistedText({ platform, id }: Sender): string {
  // Defusing adds unseen characters, which would be copied with the id.
  const shown = /^[\w@:.+=-]{1,200}$/.test(id) && !/media:/i.test(id) ? `\`${id}\`` : plain(id);
  return `You are not listed. Your sender id on ${plain(platform)} is ${shown}. An operator can add it under chat.senders in Lapsewatch’s settings.`;
}

/** By the channels that name this chat, or else those that name only its platform. */
export function showsTitles(channels: Channel[], { platform, chat }: Sender): boolean {
  const sendingTo = (target: string): boolean[] =>
    channels.flatMap((own) =>
      own.type === 'hermes' && own.to.toLowerCase() === target.toLowerCase() ? own.titles === true : [],
    );
  const rules = [sendingTo(`${platform}:${chat}`), sendingTo(platform)].find(({ length }) => length > 0);
  return rules?.every(Boolean) ?? false;
}
