const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const cents = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });

/** The two largest units, rounded down, so that a time left is never overstated. */
export function duration(seconds: number): string {
  const total = Math.max(0, Math.floor(seconds));
  const pair = (major: number, majorUnit: string, minor: number, minorUnit: string): string =>
    minor ? `${major}${majorUnit} ${minor}${minorUnit}` : `${major}${majorUnit}`;
  if (total < 60) return `${total}s`;
  if (total < 3600) return `${Math.floor(total / 60)}m`;
  if (total < 86400) return pair(Math.floor(total / 3600), 'h', Math.floor((total % 3600) / 60), 'm');
  return pair(Math.floor(total / 86400), 'd', Math.floor((total % 86400) / 3600), 'h');
}

/** Like `duration`, but it shows seconds in the last hour. */
export function countdown(seconds: number): string {
  const total = Math.max(0, Math.floor(seconds));
  if (total >= 3600) return duration(total);
  return `${Math.floor(total / 60)}m ${String(total % 60).padStart(2, '0')}s`;
}

export const number = (value: number): string => whole.format(value);
export const tokens = (value: number): string => compact.format(value);
export const dollars = (value: number): string => (value > 0 && value < 0.005 ? '<$0.01' : cents.format(value));

/** Rounding never turns "some" into 0% or "not all" into 100%. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return '<1%';
  return `${share < 1 ? Math.min(99, Math.round(share * 100)) : Math.round(share * 100)}%`;
}

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** Cuts to at most `limit` UTF-16 units without splitting a surrogate pair. */
export function cut(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
