import { existsSync, realpathSync } from 'node:fs';
import { gateFolder } from './gate';
import type { Environment, Home } from './home';
import { runHermes } from './program';

/** Has the real Hermes load the plugin as that profile's worker would. Resolves to what is wrong, or null. */
export async function probeGate(
  program: string[],
  home: Home,
  profile: string,
  env: Environment,
): Promise<string | null> {
  const own = { HERMES_HOME: home.root, LAPSEWATCH_PROBE: '1' };
  const { stdout, complaint } = await runHermes(program, ['-p', profile, 'lapsewatch-probe'], env, own);
  const folder = /^gate: (.+)$/m.exec(stdout)?.[1];
  // The plugin brings the command, so Hermes's complaint of an unknown one says no more than this.
  if (!folder)
    return `Hermes does not load it${complaint && !complaint.includes('lapsewatch-probe') ? `: ${complaint}` : ''}`;
  const isOurs = existsSync(folder) && realpathSync(folder) === realpathSync(gateFolder(home));
  return isOurs ? null : `it loads, but reads ${folder}`;
}
