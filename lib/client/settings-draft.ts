// What a person has typed, kept apart from the file so that it can be laid over any version of it.
import { GUARDRAILS, type Guardrail } from '@/lib/rules/runs/limits';
import { byKey, isSection } from '@/lib/settings/section';
import { unique } from '@/lib/util/collections';

export type Path = (string | number)[];
export type Tree = Record<string, unknown>;
export type Stance = 'pause' | 'hold' | 'warn';

export interface Draft {
  /** A list's entry is named by its key, since its place may mean another entry in a later version. */
  edits: { path: Path; value: unknown }[];
  stances: Partial<Record<Guardrail, Stance>>;
}

export const NO_DRAFT: Draft = { edits: [], stances: {} };

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((at, key) => (at && Object.hasOwn(at, key) ? (at as Tree)[key] : undefined), root);

export const namesAt = (root: unknown, path: Path): string[] => Object.keys(valueAt(root, path) ?? {});
export const listAt = <Item>(root: unknown, path: Path): Item[] => (valueAt(root, path) ?? []) as Item[];

const isBlank = (value: unknown): boolean =>
  typeof value === 'string' ? value.trim() === '' : Array.isArray(value) && value.length === 0;

/** A blank value removes its key, and a section goes with its last key. */
function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return isBlank(value) ? undefined : value;
  const inner = withValue(valueAt(root, [key]), rest, value);
  const entries = Object.entries({ ...(root as Tree), [key]: inner }).filter(([, own]) => own !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const LISTS = [
  ['alerts', 'channels'],
  ['chat', 'senders'],
];
/** How deep in a path an entry's place or key is. */
const ENTRY = 2;

const startsWith = (path: Path, start: Path): boolean => start.every((key, index) => key === path[index]);
const isInList = (path: Path): boolean => LISTS.some((list) => startsWith(path, list));

const withLists = (settings: Tree, change: (list: Path) => unknown): Tree =>
  LISTS.reduce(
    (all, list) => (valueAt(all, list) ? ((withValue(all, list, change(list)) ?? {}) as Tree) : all),
    settings,
  );

/** With each list as a section, by its entries' keys. */
const keyed = (saved: Tree): Tree => withLists(saved, (list) => Object.fromEntries(byKey(listAt(saved, list))));

/** An edit never brings back an entry that someone else has removed. */
const isOrphan = (settings: Tree, path: Path): boolean =>
  isInList(path) && path.length > ENTRY + 1 && valueAt(settings, path.slice(0, ENTRY + 1)) === undefined;

const overlaid = (saved: Tree, edits: Draft['edits']): Tree =>
  edits.reduce(
    (all, { path, value }) => (isOrphan(all, path) ? all : ((withValue(all, path, value) ?? {}) as Tree)),
    keyed(saved),
  );

function edited(saved: Tree, { edits }: Draft): Tree {
  const settings = overlaid(saved, edits);
  return withLists(settings, (list) => Object.values(valueAt(settings, list) as Tree));
}

/** From a place on the page to the entry that is there. The place after the last is a new entry's. */
function keyedPath(saved: Tree, { edits }: Draft, path: Path): Path {
  if (!isInList(path)) return path;
  const keys = namesAt(overlaid(saved, edits), path.slice(0, ENTRY));
  let fresh = 'new';
  while (edits.some((edit) => edit.path[ENTRY] === fresh)) fresh += '+';
  return path.with(ENTRY, keys[Number(path[ENTRY])] ?? fresh);
}

/** What the file has for a field of the page. */
export const savedAt = (saved: Tree, draft: Draft, path: Path): unknown =>
  valueAt(keyed(saved), keyedPath(saved, draft, path));

/** A value that is put back as it was is no edit, so it cannot undo someone else's. */
export function withEdit(draft: Draft, saved: Tree, place: Path, value: unknown): Draft {
  const path = keyedPath(saved, draft, place);
  const others = draft.edits.filter((other) => !startsWith(other.path, path));
  const isAsBefore = isSame(valueAt(overlaid(saved, others), path) ?? '', isBlank(value) ? '' : value);
  return { ...draft, edits: isAsBefore ? others : [...others, { path, value }] };
}

/** Where someone else has changed what the draft changes too. */
export interface Clashes {
  /** By the field's anchor, with what is saved there now. */
  fields: { key: string; saved: unknown }[];
  /** Some edits are of an entry that is no longer there. */
  hasOrphans: boolean;
}

export function clashesOf(began: Tree, saved: Tree, draft: Draft): Clashes {
  const [before, now, shown] = [keyed(began), keyed(saved), overlaid(saved, draft.edits)];
  const placeOf = (path: Path): Path =>
    isInList(path) ? path.with(ENTRY, namesAt(shown, path.slice(0, ENTRY)).indexOf(String(path[ENTRY]))) : path;
  const values = draft.edits
    .filter(({ path }) => !isOrphan(shown, path) && !isSection(valueAt(now, path)))
    .map(({ path, value }) => [placeOf(path).join('.'), valueAt(before, path), valueAt(now, path), value] as const);
  const stances = GUARDRAILS.filter((name) => draft.stances[name]).map(
    (name) => [`then.${name}`, savedStance(began, name), savedStance(saved, name), draft.stances[name]] as const,
  );
  return {
    fields: [...values, ...stances]
      .filter(([, was, theirs, ours]) => !isSame(was, theirs) && !isSame(theirs ?? '', ours))
      .map(([key, , theirs]) => ({ key, saved: theirs })),
    hasOrphans: draft.edits.some(({ path }) => isOrphan(shown, path)),
  };
}

/** The keys that are set, of those that a guardrail acts on. */
function limitsOf(settings: Tree, guardrail: Guardrail): string[] {
  const under = (section: string, group: string): Path[] => [
    [section],
    ...namesAt(settings, [section, group]).map((name) => [section, group, name]),
  ];
  const paths =
    guardrail === 'budget'
      ? under('budget', 'boards').flatMap((path) => ['day_usd', 'usd', 'tokens'].map((key) => [...path, key]))
      : under('guardrails', 'profiles').map((path) => [...path, guardrail === 'plan' ? 'plan_percent' : guardrail]);
  return paths.filter((path) => valueAt(settings, path) !== undefined).map(String);
}

export function savedStance(saved: Tree, guardrail: Guardrail): Stance {
  return (['hold', 'pause'] as const).find((list) => listAt(saved, ['guardrails', list]).includes(guardrail)) ?? 'warn';
}

/** A limit entered here pauses unless the person chooses otherwise. */
export function stanceOf(saved: Tree, draft: Draft, guardrail: Guardrail): Stance {
  const [before, after] = [limitsOf(saved, guardrail), limitsOf(edited(saved, draft), guardrail)];
  const isNew = guardrail !== 'loop' && (after.length === 0 || after.some((key) => !before.includes(key)));
  const stance = savedStance(saved, guardrail);
  return draft.stances[guardrail] ?? (isNew && stance === 'warn' ? 'pause' : stance);
}

/** The settings as they would be saved. */
export function applied(saved: Tree, draft: Draft): Tree {
  let settings = edited(saved, draft);
  for (const guardrail of GUARDRAILS) {
    const isUnset = guardrail !== 'loop' && limitsOf(settings, guardrail).length === 0;
    if (isUnset && limitsOf(saved, guardrail).length === 0) continue;
    const stance = isUnset ? 'warn' : stanceOf(saved, draft, guardrail);
    if (stance === savedStance(saved, guardrail)) continue;
    for (const list of ['pause', 'hold']) {
      const others = listAt(settings, ['guardrails', list]).filter((listed) => listed !== guardrail);
      const listed = list === stance ? [...others, guardrail] : others;
      settings = (withValue(settings, ['guardrails', list], listed) ?? {}) as Tree;
    }
  }
  return settings;
}

/** Typed text is the same as the number that it spells. */
export const isSame = (a: unknown, b: unknown): boolean =>
  typeof a === 'object' || typeof b === 'object' ? JSON.stringify(a) === JSON.stringify(b) : String(a) === String(b);

/** Only the keys that differ, with null for those to remove. */
export function patchOf(saved: Tree, wanted: Tree): Tree {
  const entries = unique([...Object.keys(saved), ...Object.keys(wanted)]).flatMap((key): [string, unknown][] => {
    const [before, given] = [valueAt(saved, [key]), valueAt(wanted, [key])];
    // The alerts may hold a secret that we were not shown, so they never go whole.
    const after = given ?? (key === 'alerts' && isSection(before) ? {} : given);
    if (!isSection(before) || !isSection(after)) return isSame(before, after) ? [] : [[key, after ?? null]];
    const inner = patchOf(before, after);
    return Object.keys(inner).length > 0 ? [[key, inner]] : [];
  });
  return Object.fromEntries(entries);
}
