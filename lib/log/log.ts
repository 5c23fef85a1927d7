import { messageOf } from '@/lib/util/format';
import { redact } from '@/lib/util/redact';
import pino, { type Logger } from 'pino';
import pretty from 'pino-pretty';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

const REPEAT_MS = 60_000;

/** Only an error's words and stack, masked: its other fields can hold a request or a row. */
const describeError = (error: unknown): object => ({
  message: redact(messageOf(error)),
  stack: error instanceof Error ? redact(error.stack ?? '') : undefined,
});

/** Silent until `startLog`. Log ids, codes and our own words: never a title, a note, an address's path or a transcript. */
export let log: Logger = pino({ level: 'silent' }, { write: () => undefined });

/** It goes to stderr, so that stdout holds only a command's answer. */
export function startLog(level: LogLevel, stream: NodeJS.WritableStream & { isTTY?: boolean } = process.stderr): void {
  // A closed terminal or a full disk must not take the monitor with it.
  stream.on('error', () => undefined);
  const destination = stream.isTTY ? pretty({ destination: stream, colorize: true, singleLine: true }) : stream;
  log = pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describeError },
    },
    destination,
  );
}

const loggedAt = new Map<string, number>();

/** For a bug of ours. One that recurs on every turn is logged once a minute. */
export function logFailure(error: unknown, where: Record<string, string> = {}): void {
  const key = JSON.stringify([messageOf(error), where]);
  const now = performance.now();
  for (const [known, at] of loggedAt) if (now - at >= REPEAT_MS) loggedAt.delete(known);
  if (loggedAt.has(key)) return;
  loggedAt.set(key, now);
  log.error({ err: error, ...where }, 'Lapsewatch failed');
}
