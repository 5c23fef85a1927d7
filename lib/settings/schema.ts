import { ALERT_KINDS, WEB_CHANNELS } from '@/lib/alerts/alert';
import { isTimeZone } from '@/lib/contract/inputs';
import { LOG_LEVELS } from '@/lib/log/log';
import * as z from 'zod';
import { GUARDRAILS, HOLDING_GUARDRAILS } from '@/lib/rules/runs/limits';

const NUMBER_HINT = 'must be a plain number, with no unit or separators';

/** People quote numbers. */
const number = (schema: z.ZodNumber): z.ZodType<number> =>
  z.preprocess(
    (value) => (typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value),
    schema,
  );
const amount = number(z.number(NUMBER_HINT).min(0, 'must not be negative'));
const positive = number(z.number(NUMBER_HINT).positive('must be more than 0'));
const whole = (least: number): z.ZodType<number> =>
  number(z.number(NUMBER_HINT).int('must be a whole number').min(least, `must be at least ${least}`));

const text = z.string('must be text').trim().min(1, 'must not be empty');
const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');
const url = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address', abort: true })
  .refine((value) => !new URL(value).username, 'must not hold a user name or password');
const oneOf = <const Values extends readonly [string, ...string[]]>(values: Values): z.ZodType<Values[number]> =>
  z.preprocess(
    (value) => (typeof value === 'string' ? value.toLowerCase() : value),
    z.enum(values, `must be one of ${values.join(', ')}`),
  );
const section = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> =>
  z.strictObject(shape, 'must be a set of keys');

const portSchema = number(
  z.number(NUMBER_HINT).int('must be a whole number').min(0).max(65535, 'must be at most 65535'),
);
const limits = {
  run_usd: positive,
  card_usd: positive,
  keep: flag,
  hold: z.preprocess((value) => [value].flat(), z.array(oneOf(HOLDING_GUARDRAILS))),
  pause: z.preprocess((value) => [value].flat(), z.array(oneOf(GUARDRAILS))),
};
const budget = { usd: positive, tokens: whole(1), day_usd: positive };

const channel = section({
  type: oneOf([...WEB_CHANNELS, 'hermes']),
  url: url.optional(),
  token: text.optional(),
  to: text.regex(/^[a-z]/i, 'must be a target of hermes send, such as telegram').optional(),
  profile: text.regex(/^\w[\w-]*$/, 'must be a profile’s name').optional(),
  titles: flag.optional(),
  group: flag.optional(),
  kinds: z.array(oneOf(ALERT_KINDS), 'must be a list').optional(),
}).superRefine((given, context) => {
  const isHermes = given.type === 'hermes';
  const needed = isHermes ? 'to' : 'url';
  const foreign = (isHermes ? (['url', 'token'] as const) : (['to', 'profile', 'titles'] as const)).find(
    (key) => key in given,
  );
  if (foreign)
    context.addIssue({ code: 'custom', path: [foreign], message: `does not apply to a ${given.type} channel` });
  else if (!given[needed]) context.addIssue({ code: 'custom', path: [needed], message: 'is missing' });
});

const sender = section({
  platform: text.regex(/^[\w-]+$/, 'must be a platform of Hermes, such as telegram').toLowerCase(),
  // YAML rounds a long number, which would then be someone else's id.
  id: z.preprocess(
    (value) => (Number.isSafeInteger(value) ? String(value) : value),
    z.string('must be text: put it in quotes').trim().min(1, 'must not be empty'),
  ),
  name: text.max(60, 'must be at most 60 characters'),
  role: oneOf(['viewer', 'operator']),
});

export const settingsSchema = section({
  home: text,
  db: text,
  host: text,
  port: portSchema,
  data_dir: text,
  read_only: flag,
  log_level: oneOf(LOG_LEVELS),
  public_url: url.refine(
    (value) => new URL(value).pathname === '/',
    'must have no path: give Lapsewatch a host name of its own',
  ),
  frame_ancestors: z.array(url, 'must be a list'),
  time_zone: text.refine(isTimeZone, 'must be a time zone such as Europe/Lisbon'),
  chat_tokens: whole(1),
  hermes_command: text,
  previews: flag,
  guardrails: section({
    ...limits,
    wave_usd: positive,
    plan_percent: number(z.number(NUMBER_HINT).positive('must be more than 0').max(100, 'must be at most 100')),
    profiles: z.record(z.string(), section(limits).partial()),
  }).partial(),
  thresholds: section({
    quiet_seconds: whole(1),
    at_risk_seconds: whole(1),
    rate_limit_seconds: whole(1),
    runaway_factor: positive,
    frozen_seconds: whole(1),
    wait_seconds: whole(1),
    long_wait_seconds: whole(1),
    hung_model_seconds: whole(1),
    loop_laps: whole(2),
    loop_replies: whole(2),
    loop_repeats: whole(2),
    sure_loop_repeats: whole(1),
    same_failure_edits: whole(2),
  }).partial(),
  dispatcher: section({
    interval_seconds: positive,
    stale_timeout_seconds: whole(0),
    lease_seconds: whole(1),
    cooldown_seconds: whole(0),
    crash_grace_seconds: whole(0),
    failure_limit: whole(1),
    max_spawn: whole(0),
    max_in_progress: whole(1),
    max_in_progress_per_profile: whole(1),
  }).partial(),
  prices: z.record(
    z.string(),
    section({
      input: amount,
      output: amount,
      cache_read: amount.optional(),
      cache_write: amount.optional(),
      override: flag.optional(),
    }),
  ),
  budget: section({ ...budget, boards: z.record(z.string(), section(budget).partial()) }).partial(),
  chat: section({ senders: z.array(sender, 'must be a list, with a dash before each sender') }).partial(),
  alerts: section({
    channels: z.array(channel, 'must be a list, with a dash before each channel'),
    dead_man_url: url,
    digest_at: z.coerce
      .string()
      .trim()
      .regex(/^(?:[01]?\d|2[0-3]):[0-5]\d$/, 'must be a time of day on the 24-hour clock, such as 09:00'),
  }).partial(),
}).partial();

export type SettingsFile = z.infer<typeof settingsSchema>;

/** The keys that are valid at a path in the file. */
export function keysAt(path: PropertyKey[]): string[] {
  type Node = { properties?: Record<string, Node>; items?: Node; additionalProperties?: Node };
  const root = z.toJSONSchema(settingsSchema, { unrepresentable: 'any' }) as Node;
  const node = path.reduce<Node | undefined>(
    (at, key) => at?.properties?.[String(key)] ?? at?.items ?? at?.additionalProperties,
    root,
  );
  return Object.keys(node?.properties ?? {});
}
