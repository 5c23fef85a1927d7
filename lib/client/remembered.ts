import { useSyncExternalStore } from 'react';

const NAME_KEY = 'lapsewatch:name';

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
  } catch {
    return;
  }
}

export const recallName = (): string => recall('localStorage', NAME_KEY);
export function rememberName(name: string): void {
  remember('localStorage', NAME_KEY, name.trim());
  // The browser tells only the other tabs.
  dispatchEvent(new Event('storage'));
}

function onStorage(listener: () => void): () => void {
  addEventListener('storage', listener);
  return () => removeEventListener('storage', listener);
}

export const useName = (): string => useSyncExternalStore(onStorage, recallName, () => '');
