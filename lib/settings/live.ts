import type { AlertOptions } from '@/lib/alerts/start';
import { ApiError } from '@/lib/contract/errors';
import { FIXED_KEYS, type SettingsView } from '@/lib/contract/settings';
import { log } from '@/lib/log/log';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { readTextFile } from '@/lib/util/files';
import { isDeepStrictEqual } from 'node:util';
import { editSource } from './edit';
import { parseSettings, SettingsError } from './file';
import { KEYS } from './keys';
import { alertsFrom, policyFrom, type Flags } from './options';
import { patched } from './patch';
import type { Policy, PolicyHolder } from './policy';
import { saveSource } from './save';
import type { SettingsFile } from './schema';
import { digestOf } from './secrets';
import type { Section } from './section';

const READ_AT_START = [...FIXED_KEYS, 'log_level'] as const;
const STILL_IN_FORCE = 'The last good settings are still in force.';

/** The file's text, or the system's code for why there is none. */
type Reading = { source: string } | { code: string };

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? 'unknown';

function read(file: string): Reading {
  try {
    return { source: readTextFile(file) };
  } catch (error) {
    return { code: codeOf(error) };
  }
}

export const versionOf = (file: string): string => digestOf(JSON.stringify(read(file)));

/** A change that has been checked, and is not yet saved. */
export interface Draft {
  settings: SettingsFile;
  source: string;
  version: string;
}

/** The settings of a running server. It follows the file, and keeps the last good settings through a bad edit. */
export class LiveSettings implements PolicyHolder {
  settings: SettingsFile = {};
  policy: Policy;
  alerts: AlertOptions = alertsFrom({});
  version = '';
  exists = false;
  error: SettingsView['error'] = null;
  /** Called whenever the file is found changed, for better or worse. */
  onChange: () => void = () => undefined;
  /** Keys that a flag overrides, each with its flag. */
  readonly overridden: Record<string, string>;
  private source = '';
  /** What became of the file that the settings in force were read from. */
  private loss: 'gone' | 'empty' | null = null;
  private glimpsed: Reading | null = null;
  private readonly atStart: SettingsFile;

  constructor(
    readonly file: string,
    private readonly flags: Flags,
  ) {
    this.policy = policyFrom({}, flags);
    this.reload();
    this.atStart = this.settings;
    this.flags = { ...flags, readOnly: this.policy.isReadOnly };
    this.overridden = overriddenBy(flags);
  }

  get awaitingRestart(): string[] {
    return READ_AT_START.filter(
      (key) => !(key in this.overridden) && !isDeepStrictEqual(this.settings[key], this.atStart[key]),
    );
  }

  /** Takes a change only on its second sighting, since an editor empties or removes the file for a moment as it saves. */
  poll(): void {
    const reading = read(this.file);
    if (isDeepStrictEqual(reading, this.glimpsed)) this.reload(reading);
    this.glimpsed = reading;
  }

  reload(reading: Reading = read(this.file)): void {
    const version = digestOf(JSON.stringify(reading));
    if (version === this.version) return;
    this.version = version;
    this.exists = 'source' in reading || reading.code !== 'ENOENT';
    this.error = null;
    this.loss = null;
    if ('source' in reading) this.take(reading.source);
    else if (this.exists) this.error = { message: `It cannot be read (${reading.code}).`, line: null };
    else if (this.source !== '') this.loss = 'gone';
    if (this.error) log.warn({ error: this.error.message }, 'The settings file was not loaded');
    this.onChange();
  }

  problems(): RatedProblem[] {
    const waiting = this.awaitingRestart.join(', ');
    const trouble = this.loss ? `It is ${this.loss}, so a restart would lose them.` : this.error?.message;
    return [
      ...(trouble
        ? [problem('settings_file', 'watch', 'The settings file is not in use', `${STILL_IN_FORCE} ${trouble}`)]
        : []),
      ...(waiting
        ? [
            problem(
              'settings_restart',
              null,
              'Lapsewatch needs a restart',
              `Only that applies the change to ${waiting}.`,
            ),
          ]
        : []),
    ];
  }

  draft(patch: Section, version: string): Draft {
    this.requireVersion(version);
    if (this.error) throw new ApiError(409, 'settings_broken', `Mend ${this.file} first. ${this.error.message}`);
    const settings = patched(this.settings, patch);
    const source = editSource(this.source, this.settings, settings);
    if (source !== null) return { settings, source, version };
    throw new ApiError(
      422,
      'settings_uneditable',
      `This cannot be saved without changing something else in ${this.file}, as when an anchor shares the value. Use an editor.`,
    );
  }

  save({ source, version }: Draft): void {
    this.requireVersion(version);
    try {
      saveSource(this.file, source);
    } catch (error) {
      throw new ApiError(
        422,
        'settings_unwritable',
        `${this.file} cannot be written (${codeOf(error)}). Nothing was saved.`,
      );
    }
    this.reload();
  }

  private requireVersion(version: string): void {
    this.reload();
    if (version !== this.version)
      throw new ApiError(
        409,
        'settings_changed',
        'The settings file has changed since you opened it. Nothing was saved.',
      );
  }

  private take(source: string): void {
    // A failed write leaves this. Clearing the last setting from the page leaves `{}`.
    if (source.trim() === '' && Object.keys(this.settings).length > 0) {
      this.loss = 'empty';
      return;
    }
    try {
      const settings = parseSettings(source, this.file);
      this.source = source;
      if (isDeepStrictEqual(settings, this.settings)) return;
      this.settings = settings;
      this.policy = policyFrom(settings, this.flags);
      this.alerts = alertsFrom(settings);
    } catch (error) {
      this.error =
        error instanceof SettingsError
          ? { message: `On line ${error.line}: ${error.reason}`, line: error.line }
          : { message: 'It cannot be read as YAML.', line: null };
    }
  }
}

function overriddenBy(flags: Flags): Record<string, string> {
  const isGiven = (key: string): boolean =>
    flags[key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase()) as keyof Flags] !== undefined;
  const own = [...KEYS].flatMap(([key, { flag }]) => (flag && isGiven(key) ? [[key, flag] as const] : []));
  return { ...(flags.home && { db: '--home' }), ...Object.fromEntries(own) };
}
