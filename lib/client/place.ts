import { useEffect } from 'react';
import { recall, remember } from './remembered';

/** Where a person was on a page: the scroll, and the row that had the keyboard, with its height on the screen. */
interface Place {
  top: number;
  row?: { name: string; nth: number; top: number };
}

const INPUTS = ['wheel', 'touchstart', 'pointerdown', 'keydown'];
const HOLD_MS = { settled: 3000, most: 30_000 };

let held: { isReturn: boolean; release: () => void } | null = null;

/** A page arrives in parts, each of which shifts the rest. This scrolls again after each, until the person takes over. */
function hold(scroll: () => boolean, isReturn: boolean): void {
  held?.release();
  const ended = new AbortController();
  const release = (): void => {
    if (ended.signal.aborted) return;
    ended.abort();
    observer.disconnect();
    held = null;
  };
  const apply = (): void => void (scroll() && setTimeout(release, HOLD_MS.settled));
  const observer = new MutationObserver(apply);
  observer.observe(document.body, { childList: true, subtree: true });
  for (const name of INPUTS) addEventListener(name, release, { capture: true, signal: ended.signal });
  setTimeout(release, HOLD_MS.most);
  held = { isReturn, release };
  // After Back, the page that is being left is still on the screen.
  if (!isReturn) apply();
}

/** Brings into view what a click or an address opened, unless the person is on the way back to a place of their own. */
export function reveal(element: Element | null): void {
  if (!element || held?.isReturn) return;
  hold(() => {
    element.scrollIntoView({ block: 'nearest' });
    return true;
  }, false);
}

const key = (): string => `lapsewatch:place:${location.pathname}${location.search}`;
const nameOf = (row: Element): string => row.getAttribute('href') ?? row.textContent;
const rowsNamed = (name: string): HTMLElement[] =>
  [...document.querySelectorAll<HTMLElement>('main [data-row]')].filter((row) => nameOf(row) === name);

function save({ type, target }: Event): void {
  if (held?.isReturn) return;
  // Safari gives no focus to a link that is clicked.
  const active = type === 'click' ? (target as Element) : document.activeElement;
  const link = active?.closest<HTMLElement>('main [data-row]');
  const row = link && {
    name: nameOf(link),
    nth: rowsNamed(nameOf(link)).indexOf(link),
    top: link.getBoundingClientRect().top,
  };
  remember('sessionStorage', key(), JSON.stringify({ top: scrollY, row }));
}

function restore(): void {
  const saved = recall('sessionStorage', key());
  if (!saved) return held?.release();
  const { top, row } = JSON.parse(saved) as Place;
  hold(() => {
    const link = row && rowsNamed(row.name)[row.nth];
    link?.focus({ preventScroll: true });
    scrollTo({ top: link ? scrollY + link.getBoundingClientRect().top - row.top : top });
    return row ? Boolean(link) : Math.abs(scrollY - top) < 2;
  }, true);
}

/** Back and reload return to the same place. The browser tries too, but before the lists have loaded. */
export function useKeptPlace(): void {
  useEffect(() => {
    const [load] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
    if (load && load.type !== 'navigate') restore();
    const left = new AbortController();
    for (const name of ['scroll', 'click', 'focusin', 'pagehide'])
      addEventListener(name, save, { capture: true, signal: left.signal });
    addEventListener('popstate', restore, { signal: left.signal });
    return () => left.abort();
  }, []);
}
