import { ApiError } from '@/lib/contract/errors';
import { FIXED_KEYS } from '@/lib/contract/settings';
import { isDeepStrictEqual } from 'node:util';
import type { SettingsFile } from './schema';
import { withSecrets } from './secrets';
import { merged, type Section } from './section';
import { faultAt, validate, type Fault } from './validate';

function refusal(status: number, code: string, faults: Fault[]): ApiError {
  const fields = faults.map(({ path, message }) => ({ path, message }));
  return new ApiError(status, code, faults[0]?.sentence ?? '', fields);
}

/** The settings as a patch would leave them. A refusal names every field that is wrong. */
export function patched(settings: SettingsFile, given: Section): SettingsFile {
  const fixed = FIXED_KEYS.filter((key) => key in given && !isDeepStrictEqual(given[key] ?? undefined, settings[key]));
  if (fixed.length > 0) {
    const faults = fixed.map((key) => faultAt([key], 'can be changed only in the file or by a flag'));
    throw refusal(403, 'fixed_setting', faults);
  }
  const { patch, faults } = withSecrets(given, settings);
  const result = validate(merged(settings, patch));
  if ('settings' in result && faults.length === 0) return result.settings;
  throw refusal(400, 'invalid_settings', [...faults, ...('faults' in result ? result.faults : [])]);
}
