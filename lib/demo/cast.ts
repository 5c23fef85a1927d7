import { randomLcg, randomLogNormal } from 'd3-random';
import type { SimBoard } from './sim-board';
import type { Cells } from './sim-file';
import type { SimHome } from './sim-home';
import type { SimModel } from './sim-state';

const FAILING_TEST = JSON.stringify({ output: 'checkout.test.ts: expected 200, got 402', exit_code: 1 });

export const MODELS: Record<string, SimModel> = {
  coder: { name: 'model-large', price: 5.2 },
  researcher: { name: 'model-large', price: 4.4 },
  analyst: { name: 'model-medium', price: 2.6 },
  reviewer: { name: 'model-plan', price: 0, isInPlan: true },
  writer: { name: 'local-8b', price: null },
};

const TITLES: Record<string, string[]> = {
  coder: ['Add retries to %', 'Fix the flaky test in %', 'Speed up %', 'Add tracing to %', 'Remove dead code from %'],
  researcher: ['Compare vendors for %', 'Survey prior art for %', 'Find the limits of %'],
  analyst: ['Chart the weekly usage of %', 'Explain the error spike in %', 'Forecast demand for %'],
  reviewer: ['Review the changes to %', 'Audit the permissions of %'],
  writer: ['Write the guide to %', 'Draft release notes for %', 'Update the runbook for %'],
};
const AREAS = [
  'invoice export',
  'the search index',
  'webhook delivery',
  'sign-in',
  'the billing ledger',
  'image uploads',
  'the audit trail',
  'email digests',
  'the rate limiter',
  'report scheduling',
  'checkout',
];
const TENANTS = ['storefront', 'storefront', 'payments', 'internal'];

/** Makes up cards and usage, the same ones every time. */
export class Cast {
  readonly random = randomLcg(0.42);
  private readonly spread = randomLogNormal.source(this.random)(0, 0.45);

  private cardsMade = 0;

  constructor(readonly home: SimHome) {}

  pick<Item>(items: Item[]): Item {
    return items[Math.floor(this.random() * items.length)] as Item;
  }

  around(usual: number): number {
    return Math.round(usual * this.spread());
  }

  card(board: SimBoard, profile: string, at: number, cells: Cells = {}): string {
    const title = this.pick(TITLES[profile] ?? []).replace('%', AREAS[this.cardsMade++ % AREAS.length] ?? '');
    return board.card(title, at, { assignee: profile, tenant: this.pick(TENANTS), ...cells });
  }

  /** Claims the card, and gives its worker a session that has used this many tokens. Returns the session. */
  start(board: SimBoard, id: string, at: number, tokens: number, subagents: number = 0): string {
    const profile = String(board.row(id).assignee);
    const state = this.home.state(profile);
    board.claim(id, at);
    const session = state.worker(id, at);
    if (tokens > 0) state.spend(session, tokens, MODELS[profile]);
    for (let index = 0; index < subagents; index += 1) {
      state.spend(state.subagent(session, at), this.around(52_000), MODELS[profile]);
    }
    return session;
  }

  /** One step of a worker: a new one each time, unless it is looping. */
  step(board: SimBoard, id: string, session: string, at: number, isLooping: boolean = false): void {
    const state = this.home.state(String(board.row(id).assignee));
    const path = `src/${this.pick(AREAS).split(' ').at(-1)}/${at % 9973}.ts`;
    if (isLooping) return state.call(session, at, 'terminal', { command: 'npm test -- checkout' }, FAILING_TEST);
    const tool = this.pick(['read_file', 'read_file', 'search_files', 'patch', 'terminal']);
    state.call(
      session,
      at,
      tool,
      tool === 'terminal' ? { command: `npx tsc --noEmit ${path}` } : { path },
      `Finished with ${path}.`,
    );
  }

  handoff(id: string): Cells {
    const answers: [number, Cells][] = [
      [0.9, { changed_files: [`src/${id}/index.ts`, `src/${id}/index.test.ts`] }],
      [0.75, { verification: ['npm test'] }],
      [0.35, { retry_notes: 'Safe to run again from a clean workspace.' }],
      [0.5, { residual_risk: [id.endsWith('0') ? 'Not tried under load.' : 'None'] }],
    ];
    return Object.assign({}, ...answers.filter(([share]) => this.random() < share).map(([, answer]) => answer));
  }
}
