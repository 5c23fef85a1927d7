import type { Alert, ChatReply, HermesChannel, SendResult } from '@/lib/alerts/alert';
import { json, text } from '@/lib/hermes/cells';
import { runHermes } from '@/lib/hermes/host/program';
import { forDisplay } from '@/lib/hermes/pure/error-text';
import { cut } from '@/lib/util/format';
import type { HermesFinder } from '@/lib/hermes/host/finder';
import type { Environment, Home } from '@/lib/hermes/host/home';
import { linkCaveat } from './formats';

const JOINER = '\u2060';
/** Discord's limit is the lowest. A longer text would be split, and a retry would repeat its first part. */
const LIMITS = { title: 150, text: 600, link: 600 };

/** `hermes send` has no plain-text mode: it attaches the file after `MEDIA:`, and renders Markdown, HTML and mentions. */
export function defused(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, ' ')
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replace(/[*~`|\\#]|(?<!\bt)_|_(?![0-9a-f]{4})/g, ' ')
    .replace(/[:[\]@]/g, `${JOINER}$&${JOINER}`);
}

/** The command comes last, and whole, so that it can be copied. */
export function replyText({ verb, code, cardId }: ChatReply): string {
  return `To ${verb}${cardId && /^t_[0-9a-f]+$/.test(cardId) ? ` ${cardId}` : ''}, send /lapsewatch ${verb} ${code}`;
}

export function hermesText({ title, text, url, kind, board, isLosing, replies = [] }: Alert): string {
  const link = (url.length <= LIMITS.link ? url : new URL(url).origin).replace(/(?<=media):/gi, `${JOINER}:`);
  return [
    `Lapsewatch · ${defused(cut(title, LIMITS.title))}`,
    cut(defused(text), LIMITS.text),
    link + linkCaveat(url),
    ...replies.map(replyText),
    ...(kind === 'budget' && isLosing && board === null ? ['To pause all work, send /lapsewatch pause'] : []),
  ].join('\n');
}

export async function sendThroughHermes(
  { home, finder, env }: HermesHost,
  { to, profile }: HermesChannel,
  alert: Alert,
): Promise<SendResult> {
  const failure = (error: string): SendResult => ({ ok: false, error, fate: 'retry', waitSeconds: 30 });
  const { program: hermes, failures } = await finder.find();
  if (!hermes) return failure(failures[0] ?? 'the hermes command was not found; name it with hermes_command');
  const args = [...(profile ? ['-p', profile] : []), 'send', '--to', to, '--file', '-', '--json'];
  const { isOk, stdout, complaint } = await runHermes(hermes, args, env, { HERMES_HOME: home.root }, hermesText(alert));
  const error = text(json(stdout).error);
  // A passing failure and a permanent one look alike.
  return isOk && !error ? { ok: true, waitSeconds: 0 } : failure(error ? forDisplay(error) : complaint);
}

export interface HermesHost {
  home: Home;
  finder: HermesFinder;
  env: Environment;
}
