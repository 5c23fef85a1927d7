export const boardPath = (slug: string): string => `/boards/${encodeURIComponent(slug)}`;
export const cardPath = (slug: string, cardId: string): string =>
  `${boardPath(slug)}/cards/${encodeURIComponent(cardId)}`;

/** The field of one settings key. */
export const settingPath = (key: string): string => `/settings#${encodeURIComponent(key)}`;

export const wavePath = (slug: string, root: string): string => `${boardPath(slug)}/waves/${encodeURIComponent(root)}`;

/** A path with its query. Empty values are left out, and a list repeats its key. */
export function withQuery(path: string, query: Record<string, string | number | string[] | null | undefined>): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    [value ?? []].flat().flatMap((item) => (item === '' ? [] : [[key, String(item)]])),
  );
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}
