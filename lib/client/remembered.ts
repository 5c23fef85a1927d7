import { useSyncExternalStore } from 'react';

const NAME_KEY = 'lapsewatch:name';
const OWNER_KEY = 'lapsewatch:name-owner';

// Kiosks and frames can forbid storage, and nothing here is worth failing for.
export function recall(storage: 'localStorage' | 'sessionStorage', key: string): string {
  try {
    return window[storage].getItem(key) ?? '';
  } catch {
    return '';
  }
}

export function remember(storage: 'localStorage' | 'sessionStorage', key: string, value: string): void {
  try {
    window[storage].setItem(key, value);
    // The browser tells only the other tabs.
    dispatchEvent(new Event('storage'));
  } catch {
    return;
  }
}

export const recallName = (): string => recall('localStorage', NAME_KEY);
export const rememberName = (name: string): void => remember('localStorage', NAME_KEY, name.trim());

/** A name goes with the token under which it was typed; `owner` is empty where there is none. */
export function keepNameOnlyFor(owner: string): void {
  if (recall('localStorage', OWNER_KEY) === owner) return;
  remember('localStorage', OWNER_KEY, owner);
  rememberName('');
}

function onStorage(listener: () => void): () => void {
  addEventListener('storage', listener);
  return () => removeEventListener('storage', listener);
}

export const useRemembered = (key: string): string =>
  useSyncExternalStore(
    onStorage,
    () => recall('localStorage', key),
    () => '',
  );

export const useName = (): string => useRemembered(NAME_KEY);
