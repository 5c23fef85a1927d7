// The files in `<home>/lapsewatch/chat/`, through which the plugin passes `/lapsewatch` on. See docs/architecture.md.
import { integer, json, record } from '@/lib/hermes/cells';
import { gateFolder } from '@/lib/hermes/host/gate';
import type { Home } from '@/lib/hermes/host/home';
import { modifiedAtMs, readOptionalTextFile } from '@/lib/util/files';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** By then nobody is waiting for a file. */
const KEPT_MS = 600_000;

export interface ChatMessage {
  /** Null if Hermes did not say who it is. */
  sender: { platform: string; id: string; chat: string } | null;
  words: string;
}

export interface ChatRequest {
  /** Null if it is damaged, of another version, or was left waiting for longer than its sender would. */
  message: ChatMessage | null;
  reply: (text: string) => void;
}

function messageIn(source: string | null): ChatMessage | null {
  const { version, sender, words, expiresAtMs } = json(source);
  if (version !== 1 || typeof words !== 'string' || Date.now() > (integer(expiresAtMs) ?? 0)) return null;
  const { platform, id, chat } = record(sender);
  const isKnown = typeof platform === 'string' && typeof id === 'string' && typeof chat === 'string';
  return { words, sender: isKnown ? { platform, id, chat } : null };
}

/** The plugin withdraws a request by removing it, so one that can be renamed has not been called unheard. */
function take(stem: string): ChatRequest[] {
  const taken = `${stem}.taken`;
  try {
    renameSync(`${stem}.request`, taken);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
  // Written over the request, it keeps that file's owner and mode.
  const reply = (text: string): void => {
    writeFileSync(taken, text);
    renameSync(taken, `${stem}.reply`);
  };
  return [{ message: messageIn(readOptionalTextFile(taken)), reply }];
}

/** Takes each waiting request, once and for all, the oldest first. */
export function takeChatRequests(home: Home): ChatRequest[] {
  const folder = join(gateFolder(home), 'chat');
  const files = (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
    .filter((entry) => entry.isFile())
    .map(({ name }) => ({ path: join(folder, name), at: modifiedAtMs(join(folder, name)) ?? Date.now() }))
    .sort((a, b) => a.at - b.at);
  return files.flatMap(({ path, at }) => {
    if (path.endsWith('.request')) return take(path.slice(0, -'.request'.length));
    if (Date.now() - at > KEPT_MS) rmSync(path, { force: true });
    return [];
  });
}
