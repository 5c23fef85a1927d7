import { record, type Row } from '@/lib/hermes/cells';
import { modifiedAtMs, readOptionalTextFile } from '@/lib/util/files';
import { join } from 'node:path';
import { parseDocument, type YAMLError } from 'yaml';
import type { Environment } from './home';

export interface ConfigFault {
  line: number | null;
  /** Only some releases refuse a key that is given twice. The others keep the last. */
  isRepeatedKey: boolean;
}

/** One config.yaml, as it is now. */
export interface ConfigFile {
  file: string | null;
  editedAtMs: number;
  fault: ConfigFault | null;
  kanban: Row;
}

type Parsed = Pick<ConfigFile, 'fault' | 'kanban'>;

export const NO_CONFIG_FILE: ConfigFile = { file: null, editedAtMs: 0, fault: null, kanban: {} };

/** The file is read every few seconds and is often long, so it is parsed only when its text has changed. */
const parsed = new Map<string, Parsed & { source: string }>();

function parse(source: string): Parsed {
  const document = parseDocument(source, { version: '1.1', logLevel: 'error' });
  const faultOf = ({ code, linePos }: YAMLError): ConfigFault => ({
    line: Math.min(linePos?.[0].line ?? 1, source.trimEnd().split('\n').length),
    isRepeatedKey: code === 'DUPLICATE_KEY',
  });
  const faults = document.errors.map(faultOf);
  const fatal = faults.find(({ isRepeatedKey }) => !isRepeatedKey);
  if (fatal) return { fault: fatal, kanban: {} };
  try {
    return { fault: faults[0] ?? null, kanban: record(record(document.toJS()).kanban) };
  } catch {
    // Such as an alias with no anchor.
    return { fault: { line: null, isRepeatedKey: false }, kanban: {} };
  }
}

export function readConfigFile(folder: string, env: Environment): ConfigFile {
  const file = join(folder, 'config.yaml');
  const source = readOptionalTextFile(file);
  if (source === null) return NO_CONFIG_FILE;
  const known = parsed.get(file);
  const { fault, kanban } = known?.source === source ? known : parse(source);
  parsed.set(file, { source, fault, kanban });
  const expand = (value: unknown): unknown =>
    typeof value === 'string' ? value.replace(/\$\{(\w+)\}/g, (whole, name: string) => env[name] ?? whole) : value;
  const entries = Object.entries(kanban).map(([key, value]) => [key, expand(value)]);
  return { file, editedAtMs: modifiedAtMs(file) ?? 0, fault, kanban: Object.fromEntries(entries) as Row };
}
