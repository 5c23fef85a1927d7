import type { ReactNode } from 'react';

/** Brings a key's field into view and focus, or else the nearest section that holds it. */
export function reveal(key: string): void {
  if (!key) return;
  const target = document.getElementById(key);
  if (!target) return reveal(key.split('.').slice(0, -1).join('.'));
  const fold = target.closest('details');
  if (fold) fold.open = true;
  const controls = 'input:enabled, select:enabled, button:enabled';
  const control = target.matches(controls) ? target : target.querySelector<HTMLElement>(controls);
  (control ?? target).scrollIntoView({ block: 'center' });
  control?.focus({ preventScroll: true });
}

/** What the page calls a key's field. */
export function labelOf(key: string): string {
  const control = document.getElementById(key) as HTMLInputElement | null;
  return control?.labels ? (control.ariaLabel ?? control.labels[0]?.textContent ?? key) : key;
}

/** Following the anchor would add a history entry that Next's router cannot go back to. */
export function FieldLink({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <a
      className="link"
      href={`#${encodeURIComponent(to)}`}
      onClick={(event) => {
        event.preventDefault();
        reveal(to);
      }}
    >
      {children}
    </a>
  );
}
