import type { Alert, WebChannel } from '@/lib/alerts/alert';
import { cut } from '@/lib/util/format';
import { isLoopback } from '@/lib/util/loopback';

export interface Delivery {
  url: string;
  contentType: string;
  body: string;
}

const LIMITS = { slackSection: 3000, discordContent: 2000, ntfyBytes: 4096, title: 200, link: 900 };

/** Card text is anyone's. A zero-width space keeps it from becoming a mention or a link, in any chat. */
const inert = (text: string): string =>
  text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]+/gu, ' ').replace(/@|:(?=\/\/)/g, '$&\u200B');
const slackEscaped = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const discordEscaped = (text: string): string => text.replace(/[\\*_~`|<>[\]()#:-]/g, '\\$&');

/** Follows a link that a phone cannot open. */
export const linkCaveat = (url: string): string =>
  isLoopback(new URL(url).hostname) ? ' (this link works only on the machine that runs Lapsewatch)' : '';

const asJson = (url: string, body: unknown): Delivery => ({
  url,
  contentType: 'application/json',
  body: JSON.stringify(body),
});

function withQuery(address: string, query: Record<string, string>): string {
  const url = new URL(address);
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
  return url.href;
}

/** The longest start of the text that still fits once it is escaped. */
function fitted(
  text: string,
  limit: number,
  escape: (text: string) => string,
  size = (s: string): number => s.length,
): string {
  let length = Math.min(text.length, limit);
  while (length > 1 && size(escape(cut(text, length))) > limit) length = Math.floor(length * 0.9);
  return escape(cut(text, length));
}

export function formatAlert(channel: WebChannel, alert: Alert): Delivery {
  const title = cut(inert(alert.title), LIMITS.title);
  const text = inert(alert.text);
  const link = alert.url.length <= LIMITS.link ? alert.url : new URL(alert.url).origin;
  const caveat = linkCaveat(link);
  switch (channel.type) {
    case 'webhook':
      return asJson(channel.url, alert);
    case 'slack': {
      const plain = fitted(`${title}\n${text}`, LIMITS.slackSection, slackEscaped);
      return asJson(channel.url, {
        text: plain,
        mrkdwn: false,
        unfurl_links: false,
        blocks: [
          { type: 'section', text: { type: 'plain_text', text: plain, emoji: false } },
          { type: 'section', text: { type: 'mrkdwn', text: `<${slackEscaped(link)}|Open in Lapsewatch>${caveat}` } },
        ],
      });
    }
    case 'discord': {
      const [head, foot] = [`**${discordEscaped(title)}**\n`, `\n<${link}>${caveat}`];
      const body = fitted(text, LIMITS.discordContent - head.length - foot.length, discordEscaped);
      // Otherwise Discord answers before it has saved the message, and says nothing if it then cannot.
      const url = withQuery(channel.url, { wait: 'true' });
      return asJson(url, { content: `${head}${body}${foot}`, allowed_mentions: { parse: [] } });
    }
    case 'ntfy': {
      const priority = alert.isLosing ? 'urgent' : alert.state === 'firing' ? 'high' : 'default';
      // In the query, not in headers, which cannot carry all of Unicode.
      const url = withQuery(channel.url, { title, ...(!caveat && { click: link }), priority });
      // A tap has no room for the caveat, so such a link goes in the text.
      const foot = caveat && `\n${link}${caveat}`;
      // At 4,096 bytes ntfy turns a message into an attachment.
      return {
        url,
        contentType: 'text/plain; charset=utf-8',
        body: fitted(text, LIMITS.ntfyBytes - 1 - Buffer.byteLength(foot), String, Buffer.byteLength) + foot,
      };
    }
  }
}
