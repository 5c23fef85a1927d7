import type { WorkerClaim } from '@/lib/hermes/board/steered-card';
import type { Environment, Home } from '@/lib/hermes/host/home';
import { runHermes } from '@/lib/hermes/host/program';
import { keepNote } from '@/lib/hermes/pure/keep-note';
import { HOST_TABLE } from '@/lib/hermes/host/process-table';
import { isAlive } from '@/lib/hermes/host/processes';
import { sep } from 'node:path';
import { endWorker, proveWorker, type Proof, type ProvenWorker } from './worker';

export interface BoardTarget {
  slug: string;
  file: string;
}

/** All that reaches beyond a board's file: workers' processes, and the `hermes` command. The demo has hands of its own. */
export interface Hands {
  /** True too while a command is still being tried, since those that need it wait for that. */
  hasHermes: () => boolean;
  prove: (board: BoardTarget, claim: WorkerClaim) => Proof;
  end: (worker: ProvenWorker) => Promise<boolean>;
  /** These resolve to Hermes's complaint, if any. Up to 0.19 it exits 0 on a refusal, so only the board can confirm. */
  scheduleRun: (board: BoardTarget, cardId: string, runId: number) => Promise<string>;
  keepRun: (board: BoardTarget, cardId: string, runId: number, by: string) => Promise<string>;
  assign: (board: BoardTarget, cardId: string, profile: string) => Promise<string>;
  setModel: (board: BoardTarget, cardId: string, model: string) => Promise<string>;
}

const pinned = (cardId: string, runId: number): Environment => ({
  HERMES_KANBAN_TASK: cardId,
  HERMES_KANBAN_RUN_ID: String(runId),
});

/** A `hermes` that outlives the Lapsewatch which started it could land its change over a later one. */
export function endAbandonedCommands({ kanbanRoot }: Home, caller?: number): void {
  for (const found of HOST_TABLE?.all() ?? []) {
    const { caller: own, boardFile } = found.pins();
    if (
      own === undefined ||
      !boardFile?.startsWith(kanbanRoot + sep) ||
      (Number(own) !== caller && isAlive(Number(own)))
    )
      continue;
    try {
      process.kill(found.pid, 'SIGKILL');
    } catch {
      // It has just gone.
    }
  }
}

export function realHands(
  home: Home,
  program: () => Promise<string[] | null> | string[] | null,
  env: Environment,
): Hands {
  const kanban = async (
    { slug, file }: BoardTarget,
    verb: string[],
    args: string[],
    pins: Environment = {},
  ): Promise<string> => {
    const hermes = await program();
    if (!hermes) return 'no hermes command that works was found';
    const own = {
      HERMES_HOME: home.root,
      HERMES_KANBAN_HOME: home.kanbanRoot,
      HERMES_KANBAN_DB: file,
      LAPSEWATCH_CALLER: String(process.pid),
      ...pins,
    };
    return (await runHermes(hermes, ['kanban', `--board=${slug}`, ...verb, '--', ...args], env, own)).complaint;
  };
  return {
    hasHermes: () => program() !== null,
    prove: ({ file }, claim) => proveWorker(claim, file),
    end: endWorker,
    // Pinned, it is refused unless this run is current. A plain reclaim races the tick, and can kill the next run.
    scheduleRun: (board, cardId, runId) => kanban(board, ['schedule'], [cardId], pinned(cardId, runId)),
    keepRun: (board, cardId, runId, by) =>
      kanban(board, ['heartbeat', `--note=${keepNote(by)}`], [cardId], pinned(cardId, runId)),
    assign: (board, cardId, profile) => kanban(board, ['assign'], [cardId, profile]),
    setModel: (board, cardId, model) => kanban(board, ['set-model'], [cardId, model]),
  };
}
