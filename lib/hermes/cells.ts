// SQLite stores any type in any column. These decoders never throw; `odd-cells.ts` counts what they had to forgive.

export type Row = Record<string, unknown>;

/** Later than this, a number of seconds is really milliseconds (it would be the year 5138). */
export const LATEST_SECONDS = 1e11;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?$/;

export function text(cell: unknown): string | null {
  return cell === null || cell === undefined ? null : String(cell);
}

export function real(cell: unknown): number | null {
  const value = typeof cell === 'string' && cell.trim() !== '' ? Number(cell) : cell;
  return typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : null;
}

export function integer(cell: unknown): number | null {
  const value = real(cell);
  return value === null ? null : Math.trunc(value);
}

/** Unix seconds from seconds, milliseconds or ISO text (UTC unless it names an offset). */
export function time(cell: unknown): number | null {
  const iso = typeof cell === 'string' ? ISO_TIME.exec(cell.trim()) : null;
  const value = real(iso ? Date.parse(`${iso[1]}T${iso[2]}${iso[3] ?? 'Z'}`) / 1000 : cell);
  if (value === null || value < 0) return null;
  const seconds = Math.trunc(value > LATEST_SECONDS ? value / 1000 : value);
  return seconds > LATEST_SECONDS ? null : seconds;
}

export function record(value: unknown): Row {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Row) : {};
}

/** The object in a JSON cell; empty for NULL, broken JSON and any other JSON type. */
export function json(cell: unknown): Row {
  if (cell === null || cell === undefined) return {};
  try {
    return record(JSON.parse(String(cell)));
  } catch {
    return {};
  }
}

/** A JSON value that should be a string. */
export function word(value: unknown): string | null {
  return typeof value === 'string' && value.trim() !== '' ? value : null;
}

/** A JSON value that should be a list of strings, though workers often write a single string. */
export function words(value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).flatMap((item) => word(item) ?? []);
}
