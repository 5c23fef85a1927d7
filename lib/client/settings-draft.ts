// What a person has typed, kept apart from the file so that it can be laid over any version of it.
import type { Guardrail } from '@/lib/rules/runs/limits';
import { isSection } from '@/lib/settings/section';
import { unique } from '@/lib/util/collections';

export type Path = (string | number)[];
export type Tree = Record<string, unknown>;
export type Stance = 'pause' | 'hold' | 'warn';

export interface Draft {
  /** A list is edited whole, since its places may mean other items in a later version. */
  edits: { path: Path; value: unknown }[];
  stances: Partial<Record<Guardrail, Stance>>;
}

export const NO_DRAFT: Draft = { edits: [], stances: {} };

export const valueAt = (root: unknown, path: Path): unknown =>
  path.reduce((at, key) => (at && Object.hasOwn(at, key) ? (at as Tree)[key] : undefined), root);

export const namesAt = (root: unknown, path: Path): string[] => Object.keys(valueAt(root, path) ?? {});
export const listAt = <Item>(root: unknown, path: Path): Item[] => (valueAt(root, path) ?? []) as Item[];

/** An empty value removes its key, and a section goes with its last key. */
function withValue(root: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value === '' || (Array.isArray(value) && value.length === 0) ? undefined : value;
  const inner = withValue(valueAt(root, [key]), rest, value);
  if (Array.isArray(root)) return root.map((item, index) => (index === key ? (inner ?? {}) : item));
  const entries = Object.entries({ ...(root as Tree), [key]: inner }).filter(([, own]) => own !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

const edited = (saved: Tree, { edits }: Draft): Tree =>
  edits.reduce((all, { path, value }) => (withValue(all, path, value) ?? {}) as Tree, saved);

export function withEdit(draft: Draft, saved: Tree, path: Path, value: unknown): Draft {
  const place = path.findIndex((key) => typeof key === 'number');
  const whole = place === -1 ? path : path.slice(0, place);
  const edit = {
    path: whole,
    value: place === -1 ? value : valueAt(withValue(edited(saved, draft), path, value), whole),
  };
  return { ...draft, edits: [...draft.edits.filter((other) => String(other.path) !== String(whole)), edit] };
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

const STANCED: Guardrail[] = ['loop', 'run_usd', 'card_usd', 'wave_usd', 'budget', 'plan'];

/** The settings as they would be saved. */
export function applied(saved: Tree, draft: Draft): Tree {
  let settings = edited(saved, draft);
  for (const guardrail of STANCED) {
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
