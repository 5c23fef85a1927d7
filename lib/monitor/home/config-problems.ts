import { CONFIG_KEYS } from '@/lib/hermes/host/start-settings';
import type { RuleContext } from '@/lib/rules/context';
import type { Disproof } from '@/lib/rules/dispatch/settings';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { isPresent } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';

function faultProblem({ config: { syntaxError, file }, release }: RuleContext): RatedProblem | null {
  if (!syntaxError) return null;
  const { line, isRepeatedKey } = syntaxError;
  return problem(
    'hermes_config',
    release.needsValidConfig ? 'act' : null,
    `Hermes’s config.yaml ${isRepeatedKey ? 'gives a key twice' : 'is not valid YAML'}${line ? `, at line ${line}` : ''}`,
    release.needsValidConfig
      ? `Hermes starts no card until you correct ${file}.`
      : `A gateway that starts now uses its defaults in place of ${file}.`,
  );
}

function disproofText({ name, inFile, seen }: Disproof): string {
  const shown =
    name === 'staleTimeoutSeconds'
      ? `the dispatcher uses ${seen}`
      : `${plural(seen, 'worker')}${name === 'maxPerProfile' ? ' of one profile' : ''} ran at once`;
  return `kanban.${CONFIG_KEYS[name]} is ${inFile}, but ${shown}.`;
}

function notInForceProblem(disproofs: Disproof[], { config }: RuleContext): RatedProblem | null {
  const edited = config.awaitingRestart.map(
    (name) => `kanban.${CONFIG_KEYS[name]} was changed after the gateway started.`,
  );
  const findings = [...disproofs.map(disproofText), ...edited];
  if (findings.length === 0) return null;
  return problem(
    'config_not_in_force',
    'watch',
    disproofs.some(({ name }) => name !== 'staleTimeoutSeconds')
      ? 'More workers run than the cap allows, so Hermes’s config.yaml is not what is in force'
      : 'Hermes’s config.yaml is not what is in force',
    `${findings.join(' ')} The gateway reads ${config.file ?? 'the file'} only as it starts: hermes gateway restart.`,
  );
}

/** What is wrong with the settings of the Hermes that runs a board. */
export function configProblems(disproofs: Disproof[], context: RuleContext): RatedProblem[] {
  return [faultProblem(context), notInForceProblem(disproofs, context)].filter(isPresent);
}
