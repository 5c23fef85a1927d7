// Puts the pinned Hermes in .venv, for the conformance tests and the benchmark.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = dirname(import.meta.dirname);
const VENV = join(ROOT, '.venv');

/**
 * Returns the path of the Python that has it. `HERMES_PYTHON` names one that already has some release.
 * @type {() => string}
 */
export function installHermes() {
  if (process.env.HERMES_PYTHON) return process.env.HERMES_PYTHON;
  const python = join(VENV, 'bin/python');
  if (!existsSync(python)) execFileSync(process.env.PYTHON ?? 'python3', ['-m', 'venv', VENV], { stdio: 'inherit' });
  const requirements = join(ROOT, 'test/hermes/requirements.txt');
  // Python compiles a module when it is first imported, and most never are.
  const install = ['-m', 'pip', 'install', '--quiet', '--no-compile', '-r', requirements];
  execFileSync(python, install, { stdio: ['ignore', 2, 2] });
  return python;
}
