// Numbers that are fixed in Hermes, and its defaults.

/** Both the wedged rule and the stale sweep wait for this much silence. */
export const HEARTBEAT_LIMIT_SECONDS = 3600;
export const RECENT_SUCCESS_SECONDS = 3600;
export const PULL_REQUEST_HOLD_SECONDS = 86400;
/** The failure limit for crashes and runtime caps, which `kanban.failure_limit` does not reach. */
export const BUILT_IN_FAILURE_LIMIT = 2;

export const HERMES_DEFAULTS = {
  intervalSeconds: 60,
  staleTimeoutSeconds: 14400,
  leaseSeconds: 900,
  cooldownSeconds: 300,
  crashGraceSeconds: 30,
  failureLimit: 2,
};

/** In the order that a card moves through them. */
export const STATUSES = ['triage', 'todo', 'scheduled', 'ready', 'running', 'blocked', 'review', 'done', 'archived'];

/** A gateway beats every 30 s. */
export const GATEWAY_SILENCE_SECONDS = 150;

/** A provider words the same reset of a plan's window a little differently each time. */
export const SAME_RESET_SECONDS = 600;
