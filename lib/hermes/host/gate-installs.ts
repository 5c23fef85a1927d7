import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { profileFolder, type Home } from './home';

/** Whether this profile's next worker will load the gate. */
export function hasGate(home: Home, profile: string): boolean {
  const folder = profileFolder(home, profile);
  return folder !== null && existsSync(join(folder, 'plugins', 'lapsewatch', '__init__.py'));
}
