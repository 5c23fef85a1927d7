import { useEffect, useState, type KeyboardEvent, type ReactNode } from 'react';

interface SearchProps {
  label: string;
  placeholder: string;
  className: string;
  value: string;
  onChange: (value: string) => void;
}

/**
 * Down and Enter go to the first result, and Enter opens a lone one. The results are the rows in the element whose
 * `data-results` is the text that they answer, so a key that is pressed early waits for them.
 */
export function SearchBox({ label, placeholder, className, value, onChange }: SearchProps): ReactNode {
  const [pressed, setPressed] = useState<{ key: string; text: string } | null>(null);
  useEffect(() => {
    if (!pressed) return undefined;
    const go = (): void => {
      const results = document.querySelector<HTMLElement>('[data-results]');
      if (results?.dataset.results !== pressed.text) return;
      observer.disconnect();
      const [first, second] = results.querySelectorAll<HTMLElement>('[data-row]');
      first?.focus();
      if (pressed.key === 'Enter' && !second) first?.click();
    };
    const observer = new MutationObserver(go);
    observer.observe(document.body, { childList: true, subtree: true, attributeFilter: ['data-results'] });
    go();
    return () => observer.disconnect();
  }, [pressed]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const isGoing = (event.key === 'Enter' || event.key === 'ArrowDown') && !event.nativeEvent.isComposing;
    if (isGoing) event.preventDefault();
    setPressed(isGoing ? { key: event.key, text: value } : null);
  };
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={placeholder}
      maxLength={200}
      className={`field scroll-mt-2 ${className}`}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={onKeyDown}
      onBlur={() => setPressed(null)}
    />
  );
}
