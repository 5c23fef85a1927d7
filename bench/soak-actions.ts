// The soak's actions: a board with real worker processes, steered through the server, and a `hermes` that cannot be relied on.
import type { AuditEntry } from '@/lib/contract/audit';
import { simulatedHands } from '@/lib/demo/hands';
import type { SimBoard } from '@/lib/demo/sim-board';
import { unixNow } from '@/lib/monitor/clock';
import assert from 'node:assert/strict';
import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const PROFILES = ['coder', 'writer'];
const CARDS = 6;
const SETTLE_STEPS = 1800;

/** It leaves its call in a file, and waits until the soak has dealt with it. */
const STAND_IN = `#!/bin/sh
[ "$2" = --help ] && exit
call="$(dirname "$0")/calls/$$"
echo "\${HERMES_KANBAN_RUN_ID:-0} $*" > "$call.new" && mv "$call.new" "$call.call"
while [ -e "$call.call" ] || [ -e "$call.hangs" ]; do sleep 0.1; done
[ ! -e "$call.fails" ] || { echo 'database is locked' >&2; exit 1; }
`;

interface Surroundings {
  folder: string;
  board: SimBoard;
  url: () => string;
  random: () => number;
  count: (name: string) => void;
}

const lives = ({ pid }: ChildProcess): boolean =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);

export class SoakActions {
  readonly hermes: string;
  private readonly calls: string;
  private readonly cards: string[];
  private readonly workers: { cardId: string; runId: number; child: ChildProcess }[] = [];
  private readonly accepted = new Set<AuditEntry['id']>();
  private unanswered = 0;
  private done = 0;

  constructor(private readonly around: Surroundings) {
    this.hermes = join(around.folder, 'hermes');
    this.calls = join(around.folder, 'calls');
    mkdirSync(this.calls);
    writeFileSync(this.hermes, STAND_IN, { mode: 0o700 });
    around.board.reopen();
    this.cards = Array.from({ length: CARDS }, () => around.board.card('Steered', unixNow()));
    around.board.db.close();
  }

  async step(): Promise<void> {
    await this.playHermes({ isReliable: false });
    if (this.around.random() < 0.15) this.order();
  }

  /** With a `hermes` that works again, every action must come to its end, and only the current runs have workers. */
  async settle(): Promise<void> {
    let entries = await this.audit();
    for (let step = 0; !entries || this.unanswered || entries.some(({ result }) => result === 'pending'); step += 1) {
      assert.ok(step < SETTLE_STEPS, `Not ended: ${JSON.stringify(entries?.filter((e) => e.result === 'pending'))}`);
      await this.playHermes({ isReliable: true });
      await sleep(100);
      entries = this.unanswered ? null : await this.audit();
    }
    for (const id of this.accepted)
      assert.ok(
        entries.some((entry) => entry.id === id),
        `Action ${id} was lost`,
      );
    for (const entry of entries.filter(({ id, result }) => this.accepted.has(id) || result !== 'refused')) {
      assert.match(entry.result, /^(?:done|overtaken)$/, JSON.stringify(entry));
      this.around.count(`${entry.action} ${entry.result}`);
      if (entry.result === 'done') this.done += 1;
    }
    this.accepted.clear();
    await this.onBoard((board) => {
      for (const { cardId, runId, child } of this.workers)
        assert.equal(lives(child), board.row(cardId).current_run_id === runId, `Whether run ${runId}’s worker lives`);
    });
  }

  async finish(): Promise<void> {
    await this.settle();
    assert.ok(this.done > 0, 'No action was done');
  }

  endWorkers(): void {
    for (const { child } of this.workers) child.kill('SIGKILL');
  }

  private async onBoard(step: (board: SimBoard) => unknown): Promise<void> {
    const board = this.around.board.reopen();
    try {
      await step(board);
    } finally {
      board.db.close();
    }
  }

  private pick<Item>(items: Item[]): Item {
    return items[Math.floor(this.around.random() * items.length)] as Item;
  }

  private order(): void {
    const { board, url, count } = this.around;
    const id = this.pick(this.cards);
    const { status, assignee, current_run_id: runId } = board.reopen().row(id);
    board.db.close();
    const action = status === 'scheduled' ? 'release' : this.pick(['hold', 'retry', 'reassign']);
    const body = JSON.stringify({ action, runId, profile: PROFILES.find((profile) => profile !== assignee) });
    const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body };
    this.unanswered += 1;
    void fetch(`${url()}/api/boards/default/cards/${id}/actions`, request)
      .then(async (response) => {
        const answer = (await response.json()) as { id: number; error?: { code: string } };
        if (answer.error) count(`answered ${answer.error.code}`);
        else this.accepted.add(answer.id);
      })
      .catch(() => count('orders cut off'))
      .finally(() => (this.unanswered -= 1));
  }

  /** Answers the stand-in's calls, and starts a worker for each ready card. */
  private playHermes({ isReliable }: { isReliable: boolean }): Promise<void> {
    return this.onBoard(async (board) => {
      for (const name of readdirSync(this.calls).filter((own) => own.endsWith('.call'))) {
        const luck = isReliable ? 1 : this.around.random();
        const fault = luck < 0.1 ? 'hangs' : luck < 0.3 ? 'fails' : null;
        // Half of those that go wrong have done their work first.
        if (!fault || this.around.random() < 0.5) await this.obey(readFileSync(join(this.calls, name), 'utf8'));
        if (fault) writeFileSync(join(this.calls, name.replace('call', fault)), '');
        rmSync(join(this.calls, name));
        this.around.count(`hermes ${fault ?? 'works'}`);
      }
      for (const cardId of this.cards.filter((id) => board.row(id).status === 'ready')) {
        const last = this.workers.findLast((worker) => worker.cardId === cardId);
        assert.ok(!last || !lives(last.child), `${cardId} was released beside a live worker`);
        const words = ['-e', 'process.stdin.resume()', `work kanban task ${cardId}`];
        const child = spawn(process.execPath, words, { stdio: ['pipe', 'ignore', 'ignore'] });
        const claim = board.db.transaction(() => board.claim(cardId, unixNow(), { pid: child.pid }));
        this.workers.push({ cardId, child, runId: claim.immediate() });
      }
    });
  }

  private async obey(call: string): Promise<void> {
    const { board } = this.around;
    const [runId, , , verb, , cardId = '', profile = ''] = call.trim().split(' ');
    const [hands, target] = [simulatedHands([board], unixNow), { slug: 'default', file: board.file }];
    assert.match(String(verb), /^(?:schedule|assign)$/, call);
    board.db.exec('BEGIN IMMEDIATE');
    await (verb === 'assign'
      ? hands.assign(target, cardId, profile)
      : hands.scheduleRun(target, cardId, Number(runId)));
    board.db.exec('COMMIT');
  }

  /** Null while the store cannot be read. */
  private async audit(cursor: number | null = null): Promise<AuditEntry[] | null> {
    const response = await fetch(`${this.around.url()}/api/audit${cursor === null ? '' : `?cursor=${cursor}`}`);
    const { entries, nextCursor } = (await response.json()) as { entries: AuditEntry[]; nextCursor: number | null };
    if (!response.ok) return null;
    const older = nextCursor === null ? [] : await this.audit(nextCursor);
    return older && [...entries, ...older];
  }
}
