import { ALERT_KINDS, WEB_CHANNELS } from '@/lib/alerts/alert';
import { isTimeZone } from '@/lib/contract/inputs';
import { HERMES_DEFAULTS as hermes } from '@/lib/hermes/pure/constants';
import { LOG_LEVELS } from '@/lib/log/log';
import { DEFAULT_THRESHOLDS as usual } from '@/lib/rules/context';
import { GUARDRAILS, HOLDING_GUARDRAILS } from '@/lib/rules/runs/limits';
import { DEFAULT_CHAT_TOKENS } from '@/lib/rules/spend/run-cost';
import * as z from 'zod';
import { amount, byName, key, oneOf, positive, section, someOf, text, timeOfDay, url, whole, yesOrNo } from './values';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 9120;

const REQUIRED = { unset: 'Required' };
const CHANNEL_TYPES = [...WEB_CHANNELS, 'hermes'] as const;
const dollars = positive('dollars');
const price = amount('dollars per million tokens');
const seconds = whole(1, 'seconds');

const limits = {
  run_usd: key(dollars, 'The most that one run may spend'),
  card_usd: key(dollars, 'The most that one card may spend over its runs'),
  pause: key(someOf(GUARDRAILS), `Which guardrails pause work by themselves: ${GUARDRAILS.join(', ')}`),
  hold: key(someOf(HOLDING_GUARDRAILS), `Which stop the run and hold its card: ${HOLDING_GUARDRAILS.join(', ')}`),
  keep: key(yesOrNo, 'Keep a run that is working while its heartbeats do not land', { default: false }),
};

const budget = {
  usd: key(dollars, 'The most to spend in a month'),
  tokens: key(whole(1, 'tokens'), 'The most to use in a month'),
  day_usd: key(dollars, 'The most to spend in a day'),
};

/** Where the same keys are set for one profile or board. */
const sameFor = <Shape extends Record<string, z.ZodType>>(shape: Shape, which: string): Shape =>
  Object.fromEntries(
    Object.entries(shape).map(([name, own]) => [
      name,
      key(
        own,
        `For one ${which}: ${own.description?.replace(/^\w/, (first) => first.toLowerCase())}`,
        which === 'profile' ? { default: null, unset: 'As for all' } : {},
      ),
    ]),
  ) as Shape;

const channel = section({
  type: key(oneOf(CHANNEL_TYPES), `One of ${CHANNEL_TYPES.join(', ')}`, REQUIRED),
  url: key(url, 'Where to post; for ntfy, the topic’s address').optional(),
  token: key(text, 'Sent as a bearer token').optional(),
  to: key(
    text.regex(/^[a-z]/i, 'must be a target of hermes send, such as telegram'),
    'For hermes: a target such as telegram or discord:#ops',
  ).optional(),
  profile: key(text.regex(/^\w[\w-]*$/, 'must be a profile’s name'), 'For hermes: whose connections to use', {
    unset: 'The default one',
  }).optional(),
  titles: key(yesOrNo, 'For hermes: send card text too', { default: false }).optional(),
  group: key(yesOrNo, 'Send alerts of one kind as one message', { unset: 'All but webhook' }).optional(),
  kinds: key(z.array(oneOf(ALERT_KINDS), 'must be a list'), 'A list of the kinds of alert to send', {
    unset: 'All',
  }).optional(),
}).superRefine((given, context) => {
  const isHermes = given.type === 'hermes';
  const needed = isHermes ? 'to' : 'url';
  const foreign = (isHermes ? (['url', 'token'] as const) : (['to', 'profile', 'titles'] as const)).find(
    (name) => name in given,
  );
  if (foreign)
    context.addIssue({ code: 'custom', path: [foreign], message: `does not apply to a ${given.type} channel` });
  else if (!given[needed]) context.addIssue({ code: 'custom', path: [needed], message: 'is missing' });
});

const sender = section({
  platform: key(
    text.regex(/^[\w-]+$/, 'must be a platform of Hermes, such as telegram').toLowerCase(),
    'Hermes’s name for the chat, such as telegram',
    REQUIRED,
  ),
  id: key(
    // YAML rounds a long number, which would then be someone else's id.
    z.preprocess(
      (value) => (Number.isSafeInteger(value) ? String(value) : value),
      z.string('must be text: put it in quotes').trim().min(1, 'must not be empty'),
    ),
    'The sender’s id there, which /lapsewatch tells them',
    REQUIRED,
  ),
  name: key(text.max(60, 'must be at most 60 characters'), 'Their name in the audit', REQUIRED),
  role: key(oneOf(['viewer', 'operator']), 'A viewer may ask, and an operator may also act', REQUIRED),
});

export const settingsSchema = section({
  home: key(text, 'The Hermes home', { flag: '--home', unset: 'As Hermes finds it' }),
  db: key(text, 'Watch only this board file', { flag: '--db' }),
  host: key(text, 'Where to listen; any other needs a token', { flag: '--host', default: DEFAULT_HOST }),
  port: key(whole(0, null, 65535), 'The port; 0 picks a free one', { flag: '--port', default: DEFAULT_PORT }),
  data_dir: key(text, 'Where Lapsewatch keeps its own database', { flag: '--data-dir', unset: 'The data folder' }),
  read_only: key(yesOrNo, 'Never change a board or the settings', { flag: '--read-only', default: false }),
  log_level: key(oneOf(LOG_LEVELS), `One of ${LOG_LEVELS.join(', ')}`, { flag: '--log-level', default: 'info' }),
  public_url: key(
    url.refine((value) => new URL(value).pathname === '/', 'must have no path: give Lapsewatch a host name of its own'),
    'The proxy’s address, for sign-in and links in alerts',
  ),
  frame_ancestors: key(z.array(url, 'must be a list'), 'A list of origins that may frame the pages'),
  time_zone: key(
    text.refine(isTimeZone, 'must be a time zone such as Europe/Lisbon'),
    'For budgets, the digest and “today”',
    { unset: 'The server’s' },
  ),
  chat_tokens: key(whole(1, 'tokens'), 'One chat, until there are enough of your own', {
    default: DEFAULT_CHAT_TOKENS,
  }),
  hermes_command: key(text, 'The hermes program', { unset: 'Found by itself' }),
  previews: key(yesOrNo, 'Show operators a call’s arguments and the log’s end', { default: true }),
  guardrails: section({
    ...limits,
    wave_usd: key(dollars, 'The most that one wave may spend'),
    plan_percent: key(positive('percent', 100), 'How much of a subscription’s window may be used'),
    profiles: byName(section(sameFor(limits, 'profile')).partial()),
  }).partial(),
  thresholds: section({
    quiet_seconds: key(seconds, 'Silence before a run is quiet', { default: usual.quietSeconds }),
    at_risk_seconds: key(seconds, 'How near a loss must be for a run to be at risk', { default: usual.atRiskSeconds }),
    rate_limit_seconds: key(seconds, 'How long a rate limit lasts before it is reported', {
      default: usual.rateLimitSeconds,
    }),
    runaway_factor: key(positive('times'), 'How far above its profile’s median tokens a run is named', {
      default: usual.aboveNormFactor,
    }),
    frozen_seconds: key(seconds, 'With no heartbeat or call, before a run is frozen', { default: usual.frozenSeconds }),
    wait_seconds: key(seconds, 'Before one call is called a wait', { default: usual.waitSeconds }),
    long_wait_seconds: key(seconds, 'Before a wait is worth watching', { default: usual.longWaitSeconds }),
    hung_model_seconds: key(seconds, 'Before a wait on the model needs a person', { default: usual.hungModelSeconds }),
    loop_laps: key(whole(2), 'The least laps of a short cycle that make a loop', { default: usual.loopLaps }),
    loop_replies: key(whole(2), 'The least replies of any loop', { default: usual.loopReplies }),
    loop_repeats: key(whole(2), 'Repeats that make any other loop', { default: usual.loopRepeats }),
    sure_loop_repeats: key(whole(1), 'Repeats before a guardrail may hold a loop', { default: usual.sureLoopRepeats }),
    same_failure_edits: key(whole(2), 'New edits that meet one failure before a run is watched', {
      default: usual.sameFailureEdits,
    }),
  }).partial(),
  dispatcher: section({
    interval_seconds: key(positive('seconds'), 'Between ticks', { default: hermes.intervalSeconds }),
    stale_timeout_seconds: key(whole(0, 'seconds'), 'The stale sweep; 0 is off', {
      default: hermes.staleTimeoutSeconds,
    }),
    lease_seconds: key(seconds, 'A claim’s lease', { default: hermes.leaseSeconds }),
    cooldown_seconds: key(whole(0, 'seconds'), 'After a rate limit', { default: hermes.cooldownSeconds }),
    crash_grace_seconds: key(whole(0, 'seconds'), 'Before a dead pid counts', { default: hermes.crashGraceSeconds }),
    failure_limit: key(whole(1), 'Failures before a card is blocked', { default: hermes.failureLimit }),
    max_spawn: key(whole(0), 'The board’s worker cap'),
    max_in_progress: key(whole(1), 'The overall worker cap', { unset: 'By release' }),
    max_in_progress_per_profile: key(whole(1), 'Each profile’s worker cap'),
  }).partial(),
  prices: byName(
    section({
      input: key(price, 'For what is sent, where Hermes has no price', REQUIRED),
      output: key(price, 'For what the model writes', REQUIRED),
      cache_read: key(price, 'For tokens read from the cache', { unset: 'As input' }).optional(),
      cache_write: key(price, 'For tokens written to the cache', { unset: 'As input' }).optional(),
      override: key(yesOrNo, 'Use your price even where Hermes has one', { default: false }).optional(),
    }),
  ),
  budget: section({ ...budget, boards: byName(section(sameFor(budget, 'board')).partial()) }).partial(),
  chat: section({ senders: z.array(sender, 'must be a list, with a dash before each sender') }).partial(),
  alerts: section({
    channels: z.array(channel, 'must be a list, with a dash before each channel'),
    dead_man_url: key(url, 'Pinged every minute while all is well with Lapsewatch'),
    digest_at: key(timeOfDay, 'When to send a daily digest, such as 09:00'),
  }).partial(),
}).partial();

export type SettingsFile = z.infer<typeof settingsSchema>;
