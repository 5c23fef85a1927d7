/** Text as a search compares it: in one case, and without accents. Marks that are letters of their script stay. */
const folded = (text: string): string =>
  text
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .toUpperCase();

export const wordsOf = (query: string | undefined): string[] =>
  folded(query ?? '')
    .split(/\s+/)
    .filter(Boolean);

/** `words` come from `wordsOf`. */
export function hasEvery(words: string[], text: string): boolean {
  const searched = folded(text);
  return words.every((word) => searched.includes(word));
}
