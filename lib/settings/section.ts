export type Section = Record<string, unknown>;

export const isSection = (value: unknown): value is Section =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Null removes a key, a list replaces a list, and a section that is left empty goes too. */
export function merged(base: unknown, patch: Section): Section {
  const entries = new Map(Object.entries(isSection(base) ? base : {}));
  for (const [key, given] of Object.entries(patch)) {
    const value = Array.isArray(given)
      ? given.map((entry: unknown) => (isSection(entry) ? merged({}, entry) : entry))
      : isSection(given)
        ? merged(entries.get(key), given)
        : given;
    if (value === null || value === undefined || (isSection(value) && Object.keys(value).length === 0))
      entries.delete(key);
    else entries.set(key, value);
  }
  return Object.fromEntries(entries);
}

/** Senders or shown channels, each under a key that follows it through edits of the others. */
export function byKey(entries: Section[]): Map<string, Section> {
  const found = new Map<string, Section>();
  for (const entry of entries) {
    let key = `${entry.platform ?? ''}:${entry.id}`;
    while (found.has(key)) key += '+';
    found.set(key, entry);
  }
  return found;
}
