export type Unit = 'seconds' | 'dollars' | 'dollars per million tokens' | 'tokens' | 'percent' | 'times' | null;

const DOLLARS = /^(?:us)?\$|^usd|(?:\$|usd|dollars?)$/i;
const UNIT_MARKS: Record<NonNullable<Unit>, RegExp> = {
  dollars: DOLLARS,
  'dollars per million tokens': DOLLARS,
  percent: /%$/,
  seconds: /(?:s|secs?|seconds?)$/i,
  times: /[x×]$/i,
  tokens: /tokens$/i,
};
const POWERS: Record<string, number> = { k: 3, m: 6, b: 9 };

const PLAIN = /^(?<whole>\d*)(?:[.,](?<fraction>\d+))?$/;
/** Groups of two are India's. */
const GROUPED =
  /^(?<whole>[1-9]\d{0,2}(?<mark>[ .,'’_])(?:\d{2,3}\k<mark>)*\d{3})(?:(?!\k<mark>)[.,](?<fraction>\d+))?$/;

/** 15.000 is fifteen in English, and fifteen thousand in much of Europe. With a comma it is the reverse. */
export const TWO_READINGS = /^[1-9]\d{0,2}[.,]\d{3}$/;

/** Which reading of such a number its key and its dollar sign leave, if only one. */
function readingOf(digits: string, typed: string, unit: Unit, isWhole: boolean): RegExp | null {
  if (digits.includes(',')) return isWhole || (unit === 'dollars' && /^\s*(?:us)?\$/i.test(typed)) ? GROUPED : null;
  return unit === 'dollars' || unit === 'tokens' || unit === 'seconds' ? null : PLAIN;
}

/** A number as a person typed it, or else what to tell them. */
export function readNumber(typed: string, unit: Unit, isWhole: boolean): number | string {
  const spaced = typed.normalize('NFKC').replace(/\s+/g, ' ').trim();
  const bare = (unit ? spaced.replace(UNIT_MARKS[unit], '') : spaced).trim();
  const power = unit === 'dollars' || unit === 'tokens' ? POWERS[bare.slice(-1).toLowerCase()] : undefined;
  const digits = (power ? bare.slice(0, -1) : bare)
    .replace(/^[+−-]/, '')
    .trim()
    .replace(/^(\d+)[.,]$/, '$1');
  const reading = TWO_READINGS.test(digits) ? readingOf(digits, typed, unit, isWhole && !power) : undefined;
  if (reading === null) {
    const [before, after] = digits.split(/[.,]/);
    const small = Number(`${before}.${after}`).toString();
    const suffix = power ? bare.slice(-1) : '';
    return `is ambiguous: write ${before}${after}${suffix} or ${TWO_READINGS.test(small) ? `${small}0` : small}${suffix}`;
  }
  const parts = (reading ? reading.exec(digits) : (PLAIN.exec(digits) ?? GROUPED.exec(digits)))?.groups;
  if (!parts || digits === '') return unit && unit !== 'times' ? `must be a number, in ${unit}` : 'must be a number';
  const size = Number(`0${parts.whole?.replace(/\D/g, '')}.${parts.fraction ?? 0}e${power ?? 0}`);
  if (/^[−-]/.test(bare)) return -size;
  const mayBeFraction = unit === 'percent' && size > 0 && size <= 1 && !spaced.endsWith('%');
  return mayBeFraction ? `is ambiguous: write ${Number((size * 100).toPrecision(12))}% or ${size}%` : size;
}
