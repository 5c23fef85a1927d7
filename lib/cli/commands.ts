import { channelName, senderWith } from '@/lib/alerts/channels/send';
import { noteTest, testAlert } from '@/lib/alerts/courier';
import type { Role } from '@/lib/contract/session';
import { startLog } from '@/lib/log/log';
import { unixNow } from '@/lib/monitor/clock';
import { VERDICTS, worstBoardFirst, worstVerdict } from '@/lib/rules/verdict/verdict';
import { Store } from '@/lib/store/store';
import { addToken, clearTokens, listTokens, revokeToken } from '@/lib/store/tokens';
import { loadedByServer } from './live-settings';
import { hermesHostOf, prepareMonitor, readWhole } from './open-monitor';
import { usualSettingsFile, type Options } from '@/lib/settings/options';
import { addressOf } from './serve';
import { UsageError } from '@/lib/util/usage-error';

/** A running server knows its own address, whatever flags it was started with. */
const linkBase = (options: Options): string =>
  options.access.publicUrl ?? loadedByServer(options)?.link ?? addressOf(options.access.host, options.port);

/** Board names and statuses are anyone's text, and terminals act on control characters. */
export const printLine = (line: string): void => console.log(line.replace(/\p{Cc}/gu, ' '));

/** Returns the exit code. */
export async function check(options: Options, asJson: boolean): Promise<number> {
  startLog(options.logLevel ?? 'error');
  const { monitor } = prepareMonitor(options, Boolean(options.demo)).open();
  await readWhole(monitor);
  const boards = monitor.boards.map(({ state }) => state.snapshot).sort(worstBoardFirst);

  const verdict = worstVerdict(boards.map((board) => board.verdict));
  const headline = boards[0]?.headline ?? 'There is no live board.';
  if (asJson) console.log(JSON.stringify({ verdict, headline, boards }));
  else if (boards.length === 0) printLine(`UNKNOWN  ${headline}`);
  else {
    for (const board of boards) {
      printLine(`${board.verdict.toUpperCase().padEnd(8)} ${board.slug}: ${board.headline}`);
      for (const { message } of board.problems) printLine(`         ${message}`);
    }
  }
  return VERDICTS.indexOf(verdict);
}

export async function testAlerts(options: Options): Promise<number> {
  const { channels } = options.alerts;
  if (channels.length === 0)
    throw new UsageError(
      `No alert channel is set. Add alerts.channels to ${options.settingsFile ?? usualSettingsFile()}.`,
    );
  const send = senderWith(hermesHostOf(options));
  const results = await Promise.all(
    channels.map(async (channel) => {
      const result = await send(channel, testAlert(linkBase(options), unixNow()));
      console.log(`${channelName(channel)}: ${result.ok ? 'delivered' : `failed (${result.error})`}`);
      noteTest(options.dataDir, hermesHostOf(options).home, channel, result.ok, unixNow());
      return result.ok;
    }),
  );
  return results.every(Boolean) ? 0 : 1;
}

export const tokenCommands = {
  add(options: Options, name: string, role: Role): void {
    if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@'’-]{0,63}$/u.test(name)) {
      throw new UsageError(
        'A token’s name is up to 64 letters, digits, spaces and . _ @ -, starting with a letter or digit.',
      );
    }
    const token = addToken(new Store(options.dataDir), name, role, unixNow());
    // Only the token goes to stdout, so that a script can capture it.
    console.log(token);
    console.error(`This ${role} token is shown only once. Its sign-in link: ${linkBase(options)}/?token=${token}`);
  },

  list(options: Options): void {
    const day = (at: number): string => new Date(at * 1000).toISOString().slice(0, 10);
    const tokens = listTokens(new Store(options.dataDir));
    if (tokens.length === 0) console.error('There are no tokens.');
    for (const { name, role, createdAt, revokedAt } of tokens) {
      console.log(
        [name, role, `created ${day(createdAt)}`, ...(revokedAt ? [`revoked ${day(revokedAt)}`] : [])].join('\t'),
      );
    }
  },

  revoke(options: Options, name: string): void {
    if (!revokeToken(new Store(options.dataDir), name, unixNow()))
      throw new UsageError(`There is no live token named "${name}".`);
    console.log(`Revoked "${name}".`);
  },

  clear(options: Options): void {
    clearTokens(new Store(options.dataDir));
    console.log('Every token is gone. On loopback, with no public_url, Lapsewatch needs no login again.');
  },
};
