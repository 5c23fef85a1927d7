import { messageOf } from '@/lib/util/format';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { candidatesFor, isOwnFile, type Candidate } from './candidates';
import type { GatewayRecord } from './gateway';
import type { Environment, Home } from './home';
import { runHermes } from './program';

/** How long a search's answer stands. A command that failed may only have met a busy host, or an upgrade. */
const STANDS_MS = { withNoFailure: 600_000, afterFailure: 60_000 };

interface Places {
  setting: string | null;
  gateways: () => GatewayRecord[];
  home: Home;
  env: Environment;
}

interface Found {
  program: string[] | null;
  /** Each command that was passed over, with what it said. */
  failures: string[];
  isNamedBroken: boolean;
}

const NONE: Found = { program: null, failures: [], isNamedBroken: false };

interface Search {
  key: string;
  answer: Promise<Found>;
  staleAt: number;
  /** Its answer or, until that comes, the last one for the same candidates. */
  known?: Found;
}

/**
 * Resolves to why the command does not work, if it does not. Help is printed before any board is opened, and the board is
 * pinned to an empty folder besides. A managed install finds its packages through the home, so that is the real one,
 * unless Hermes would have to make it, or would leave logs there that its owner could not write.
 */
async function trial(program: string[], { home, env }: Places): Promise<string | null> {
  const empty = await mkdtemp(join(tmpdir(), 'lapsewatch-'));
  try {
    const own = { HERMES_HOME: isOwnFile(home.root) ? home.root : empty, HERMES_KANBAN_HOME: empty };
    const { isOk, complaint } = await runHermes(program, ['kanban', '--help'], env, own);
    return isOk ? null : complaint;
  } finally {
    await rm(empty, { recursive: true, force: true });
  }
}

async function firstWorking(candidates: Candidate[], places: Places): Promise<Found> {
  const found = structuredClone(NONE);
  for (const { program, isNamed = false } of candidates) {
    const complaint = await trial(program, places).catch(messageOf);
    if (complaint === null) return { ...found, program };
    found.failures.push(`${program.join(' ')} does not run: ${complaint}`);
    found.isNamedBroken ||= isNamed;
  }
  return found;
}

/** Finds a `hermes` command that has been run successfully. Nothing is run until one is asked for. */
export class HermesFinder {
  private last: Search | undefined;

  constructor(
    private readonly places: Places,
    private readonly elapsedMs: () => number = () => performance.now(),
  ) {}

  find(): Promise<Found> {
    return this.search().answer;
  }

  /** Null, at once, where the last search found none: another goes on behind it when that answer is old. */
  readonly program = (): Promise<string[] | null> | null => {
    const { known, answer } = this.search();
    return known?.program === null ? null : answer.then(({ program }) => program);
  };

  private search(): Search {
    const { last, places } = this;
    const candidates = candidatesFor(places.setting, places.gateways(), places.env);
    const key = JSON.stringify(candidates);
    if (last?.key === key && this.elapsedMs() < last.staleAt) return last;
    const search: Search = {
      key,
      staleAt: Infinity,
      known: candidates.length === 0 ? NONE : last?.key === key ? last.known : undefined,
      answer: firstWorking(candidates, places).then((found) => {
        search.known = found;
        search.staleAt = this.elapsedMs() + STANDS_MS[found.failures.length > 0 ? 'afterFailure' : 'withNoFailure'];
        return found;
      }),
    };
    return (this.last = search);
  }
}
