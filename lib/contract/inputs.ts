import { ALL_ENDINGS } from '@/lib/rules/runs/endings';
import * as z from 'zod';
import { NONE } from './runs';
import { LIMIT_NAMES } from './set-up';
import { HAD } from './cards';
import { SCOPES } from './intents';
import { LIMITS } from './limits';
import { CARD_ACTIONS } from './audit';

/** The year 5138. Anything later is a time in milliseconds. */
const LATEST_TIME = 1e11;
const TIME_HINT = 'must be a time in Unix seconds';

const time = z.coerce.number(TIME_HINT).min(0, TIME_HINT).max(LATEST_TIME, TIME_HINT).transform(Math.floor);
const upTo = (limit: number): z.ZodString =>
  z.string('must be text').max(limit, `may have at most ${limit} characters`);
const text = upTo(200);
export const name = z
  .string('must be text')
  .trim()
  .pipe(upTo(LIMITS.nameCharacters).regex(/^\P{Cc}*$/u, 'must be on one line'));

const note = z
  .string('must be text')
  .refine(
    (given) => [...given].length <= LIMITS.noteCharacters,
    `may have at most ${LIMITS.noteCharacters} characters`,
  );

export function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const windowQuery = z.object({ since: time.optional(), until: time.optional() });
const timeZone = text.refine(isTimeZone, 'must be a time zone such as Europe/Lisbon').optional();

const CURSOR_HINT = 'is not a cursor from an earlier page';
const cursor = z.coerce.number(CURSOR_HINT).int(CURSOR_HINT).min(0, CURSOR_HINT).optional();
const LIMIT_HINT = `must be a whole number from 1 to ${LIMITS.listed}`;
const limit = z.coerce.number(LIMIT_HINT).int(LIMIT_HINT).min(1, LIMIT_HINT).max(LIMITS.listed, LIMIT_HINT).optional();
const had = z.enum(HAD, `must be one of ${HAD.join(', ')}`).optional();

export const boardQuery = z.object({ board: text.optional() });
export const boardsQuery = z.object({ board: z.array(text).default([]) });
export const historyQuery = windowQuery.extend({ tz: timeZone });
export const spendQuery = historyQuery.extend(boardQuery.shape);

export const cardsQuery = windowQuery.extend({
  q: text.optional(),
  status: text.optional(),
  profile: text.optional(),
  tenant: text.optional(),
  had,
  cursor,
});

export const pageQuery = z.object({ cursor, limit });
export const reportQuery = spendQuery.extend(pageQuery.shape);
export const wavesQuery = pageQuery.extend(boardQuery.shape);
export const searchQuery = z.object({ q: text.optional() });
export const commentsQuery = z.object({ cursor });
export const auditQuery = z.object({ ...boardQuery.shape, ...searchQuery.shape, cursor, limit });
export const runsQuery = windowQuery.extend({
  ...boardQuery.shape,
  had,
  cursor,
  limit,
  profile: text.optional(),
  model: text.optional(),
  tenant: text.optional(),
  card: text.optional(),
  wave: text.optional(),
  ending: z.enum([NONE, ...ALL_ENDINGS], `must be one of ${ALL_ENDINGS.join(', ')}`).optional(),
  only: z.enum(['lost', 'kept', 'used', 'unknown'], 'must be lost, kept, used or unknown').optional(),
  lead: text.optional(),
  past: text
    .regex(
      new RegExp(`^(${LIMIT_NAMES.join('|')}):\\d+(\\.\\d+)?(e[+-]\\d+)?$`),
      'must be a limit and its dollars, such as run_usd:5',
    )
    .optional(),
  order: z.enum(['newest', 'dearest'], 'must be newest or dearest').optional(),
  runs: upTo(8000)
    .regex(/^\d{1,15}(,\d{1,15})*$/, 'must be run ids with commas between them')
    .optional(),
  archived: z.literal('include', 'must be include').optional(),
});

const usd = z.coerce.number('must be a number').positive('must be more than 0').optional();
export const previewQuery = z.object({ run_usd: usd, card_usd: usd, wave_usd: usd, day_usd: usd, month_usd: usd });

export const unblockBody = z.object({
  cards: z
    .array(
      z.object(
        {
          id: text.min(1, 'must not be empty'),
          blockId: text
            .nullish()
            .transform((id) => id ?? undefined)
            .optional(),
        },
        'must be like {"id": "t_1234"}',
      ),
      'must be a list of cards',
    )
    .min(1, 'must name at least one card')
    .max(LIMITS.cardsPerUnblock, `may name at most ${LIMITS.cardsPerUnblock} cards`),
  note: note.nullish(),
  name: name.nullish(),
});

export const actionBody = z.object({
  action: z.enum(CARD_ACTIONS, `must be one of ${CARD_ACTIONS.join(', ')}`),
  runId: z.int('must be a run’s id').nullish(),
  note: note.nullish(),
  profile: text.trim().toLowerCase().nullish(),
  model: text
    .trim()
    .regex(/^(?:\w[\w./:@+-]*)?$/, 'must be a model’s name')
    .nullish(),
  name: name.nullish(),
  /** What the person saw. The action is refused if any of it has changed. */
  seen: z
    .object(
      { status: text, profile: text.nullable(), model: text.nullable(), holdId: z.int().nullable() },
      'must be an object',
    )
    .partial()
    .nullish(),
});

export const pauseBody = z.object({
  scope: z.enum(SCOPES, `must be one of ${SCOPES.join(', ')}`),
  board: text.trim().toLowerCase().nullish(),
  profile: text.trim().toLowerCase().nullish(),
  /** For a wave, any of its cards. */
  cardId: text.trim().nullish(),
  until: time.nullish(),
  stopsUngated: z.boolean('must be true or false').nullish(),
  note: note.nullish(),
  name: name.nullish(),
});

export const resumeBody = z.object({
  /** How much more a limit's pause may spend, in that limit's unit. */
  more: z.number('must be a number').positive('must be more than 0').max(1e12, 'is too large').nullish(),
  name: name.nullish(),
});

export const acknowledgeBody = z.object({
  key: upTo(400).min(1, 'must not be empty'),
  /** 0 withdraws an acknowledgement. */
  seconds: z
    .int(`must be a whole number from 0 to ${LIMITS.acknowledgeSeconds}`)
    .min(0, 'must not be negative')
    .max(LIMITS.acknowledgeSeconds, 'may be at most 30 days'),
  name: name.nullish(),
  /** What the person saw: the condition's mark on each board, and the end of the acknowledgement that it had. */
  seen: z.object({ marks: z.record(text, text), until: z.int().nullable() }, 'must be an object').nullish(),
});

export type WindowQuery = z.infer<typeof windowQuery>;
export type HistoryQuery = z.infer<typeof historyQuery>;
export type SpendQuery = z.infer<typeof spendQuery>;
export type ReportQuery = z.infer<typeof reportQuery>;
export type CardsQuery = z.infer<typeof cardsQuery>;
export type AuditQuery = z.infer<typeof auditQuery>;
export type WavesQuery = z.infer<typeof wavesQuery>;
export type PreviewQuery = z.infer<typeof previewQuery>;
export type RunsQuery = z.infer<typeof runsQuery>;
export type UnblockBody = z.infer<typeof unblockBody>;
export type PauseBody = z.infer<typeof pauseBody>;
export type ResumeBody = z.infer<typeof resumeBody>;
export type ActionBody = z.infer<typeof actionBody>;
export type AcknowledgeBody = z.infer<typeof acknowledgeBody>;
