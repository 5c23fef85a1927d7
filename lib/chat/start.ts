import { takeChatRequests } from '@/lib/hermes/write/chat';
import { logFailure } from '@/lib/log/log';
import { answer, type Chat } from './answer';

const LOOK_MS = 1000;
const UNREAD = 'Lapsewatch could not read that in time, so nothing was done. Send it again.';

/** Answers every request that is waiting. A slow one holds up no other. */
export async function answerWaiting(chat: Chat): Promise<void> {
  await Promise.all(
    takeChatRequests(chat.monitor.home).map(async ({ message, reply }) =>
      reply(message ? await answer(chat, message) : UNREAD),
    ),
  );
}

export function startChat(chat: Chat): void {
  setInterval(() => answerWaiting(chat).catch((error) => logFailure(error, { part: 'chat' })), LOOK_MS).unref();
}
