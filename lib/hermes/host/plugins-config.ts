// What a profile's config.yaml says of our plugin.
import { record, type Row } from '@/lib/hermes/cells';
import { parseDocument, type Document } from 'yaml';

export const PLUGIN_NAME = 'lapsewatch';

/** As Hermes reads it: of a key that is given twice, the last counts. */
export const parseConfig = (source: string): Document.Parsed =>
  parseDocument(source, { version: '1.1', uniqueKeys: false, logLevel: 'error' });

/** Null unless it is a mapping, or empty. */
export function settingsIn(source: string): Row | null {
  try {
    const document = parseConfig(source);
    const settings: unknown = document.toJS() ?? {};
    return document.errors.length === 0 && typeof settings === 'object' && !Array.isArray(settings)
      ? (settings as Row)
      : null;
  } catch {
    // Such as an alias with no anchor.
    return null;
  }
}

export function isEnabledIn(source: string): boolean {
  const { enabled, disabled } = record(settingsIn(source)?.plugins);
  const isIn = (list: unknown): boolean => Array.isArray(list) && list.includes(PLUGIN_NAME);
  return isIn(enabled) && !isIn(disabled);
}
