import { Keyboard, Search } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { dialogs, useDialog } from './dialogs';

const ARROWS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const searchBox = (): HTMLElement | null => document.querySelector('input[type=search]');

function stepThroughRows(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>('[data-row]')].filter((link) => link.checkVisibility());
  const active = document.activeElement;
  const at = links.findIndex((link) => link === active || link.closest('li, tr') === active?.closest('li, tr'));
  links[Math.max(0, at + step)]?.focus();
}

function stepThroughResults(from: Element, step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>('[data-results] [data-row]')];
  const to = links.findIndex((link) => link === from) + step;
  (to < 0 ? searchBox() : links[to])?.focus();
}

function showMenu(show: ReturnType<typeof useDialog>, takeTyped?: () => string): void {
  show((props) => (
    <dialogs.Command
      {...props}
      takeTyped={takeTyped}
      onPause={(target) => show((own) => <dialogs.Pause target={target} {...own} />)}
    />
  ));
}

export function Shortcuts(): ReactNode {
  const show = useDialog();
  useEffect(() => {
    // What is typed while the menu's code is on its way belongs to the menu.
    let typedAhead: string | null = null;
    const takeTyped = (): string => {
      const typed = typedAhead ?? '';
      typedAhead = null;
      return typed;
    };
    const openMenu = (): void => {
      typedAhead = '';
      showMenu(show, takeTyped);
    };
    const actions: Record<string, () => void> = {
      '/': () => searchBox()?.focus(),
      j: () => stepThroughRows(1),
      k: () => stepThroughRows(-1),
      '?': () => show((props) => <dialogs.Keys {...props} />),
    };
    const onKey = (event: KeyboardEvent): void => {
      const target = event.target as Element;
      const isCommand = event.key === 'k' && (event.ctrlKey || event.metaKey);
      const isInDialog = target.closest('[role=dialog]');
      const isChord = event.ctrlKey || event.metaKey || event.altKey;
      if (isInDialog || event.key === 'Escape') typedAhead = null;
      if (typedAhead !== null && !isChord && (event.key.length === 1 || event.key === 'Enter')) {
        typedAhead += event.key === 'Enter' ? '\n' : event.key;
        return event.preventDefault();
      }
      const step = ARROWS[event.key];
      if (step && !isChord && target.matches('[data-results] [data-row]')) {
        stepThroughResults(target, step);
        return event.preventDefault();
      }
      const isTyping = target.closest('input, textarea, select') || isChord;
      const action = isCommand ? openMenu : !isTyping && actions[event.key];
      if (!action || isInDialog) return;
      event.preventDefault();
      action();
    };
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, [show]);

  return (
    <>
      <button aria-label="Go to a board, card or page" className="button button-quiet" onClick={() => showMenu(show)}>
        <Search size={16} /> <kbd className="font-sans text-xs max-sm:hidden">Ctrl K</kbd>
      </button>
      <button
        aria-label="Keyboard shortcuts"
        className="button button-quiet max-sm:hidden"
        onClick={() => show((props) => <dialogs.Keys {...props} />)}
      >
        <Keyboard size={16} />
      </button>
    </>
  );
}
