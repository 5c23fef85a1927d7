import { gateFolder } from '@/lib/hermes/host/gate';
import { gateInstalls } from '@/lib/hermes/host/gate-installs';
import { probeGate } from '@/lib/hermes/host/gate-probe';
import { gateProblem } from '@/lib/monitor/home/server-health';
import type { Options } from '@/lib/settings/options';
import { existsSync } from 'node:fs';
import { hermesHostOf } from './open-monitor';
import type { Check } from './set-up-checks';

/** Each probe is a Python that takes a second or two to start. */
const PROBES_AT_ONCE = 4;

export async function gateChecks(options: Options): Promise<Check[]> {
  const { home, env, finder } = hermesHostOf(options);
  const name = 'Gate';
  if (options.demo || !existsSync(home.root)) return [];
  const installs = gateInstalls(home);
  const present = installs.filter(({ state }) => state !== 'missing').map(({ profile }) => profile);
  if (present.length === 0) {
    const found = 'not installed, so a running worker cannot be made to wait. To add it: lapsewatch plugin install';
    return [{ name, found, isNote: true }];
  }
  const problem = gateProblem(installs);
  const checks: Check[] = problem ? [{ name, found: problem.code, fix: problem.message }] : [];
  const { program } = await finder.find();
  if (!program)
    return [...checks, { name, found: 'installed, but only a hermes command can show that it loads', isNote: true }];

  const loading: string[] = [];
  for (let from = 0; from < present.length; from += PROBES_AT_ONCE) {
    const profiles = present.slice(from, from + PROBES_AT_ONCE);
    const probes = profiles.map(async (profile) => ({ profile, fault: await probeGate(program, home, profile, env) }));
    for (const { profile, fault } of await Promise.all(probes)) {
      const fix = `Run lapsewatch plugin install. If that does not help, the reason is in that profile’s logs/errors.log.`;
      if (fault) checks.push({ name, found: `in ${profile}, ${fault}`, fix });
      else loading.push(profile);
    }
  }
  const found = `Hermes loads it in ${loading.join(', ')}, and it reads ${gateFolder(home)}`;
  return loading.length > 0 ? [{ name, found }, ...checks] : checks;
}
