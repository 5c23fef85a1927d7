// Carries out a chat's commands through the service's own, on what a code stands for.
import { replyFor, subjectOfPause } from '@/lib/alerts/replies';
import { ApiError, invalid } from '@/lib/contract/errors';
import type { ActionBody } from '@/lib/contract/inputs';
import { LIMITS } from '@/lib/contract/limits';
import type { Pause } from '@/lib/contract/pauses';
import type { Viewer } from '@/lib/contract/session';
import { seenOf, whoDidWhat } from '@/lib/control/card-orders';
import type { Reconciler } from '@/lib/control/reconciler';
import type { ActionHost, AlertHost, BoardControls } from '@/lib/monitor/handle';
import { scopeText } from '@/lib/rules/pauses/wording';
import { incidentsOn } from '@/lib/rules/verdict/incidents';
import { act } from '@/lib/service/commands/act';
import { pause, resume } from '@/lib/service/commands/pause';
import { refuse } from '@/lib/service/commands/refusals';
import { unblock } from '@/lib/service/commands/unblock';
import { requireBoard, requireCard } from '@/lib/service/lookup';
import { readNumber } from '@/lib/settings/numbers';
import type { Subject } from '@/lib/store/chat-codes';
import { groupBy } from '@/lib/util/collections';
import { number, plural } from '@/lib/util/format';
import { offered } from './status';
import { plain } from './words';

export type ChatHost = ActionHost & AlertHost;
type Card = NonNullable<Subject['card']>;

const UNDER_WAY = 'It is under way, and not done yet. Ask again in a moment.';
const NAMED_REFUSALS = 3;
const MOST_MORE = 1e12;

const unfit = (message: string): ApiError => invalid(`${message} Nothing was done.`);

function amountIn(text: string, { limit }: Pause): number {
  if (!limit) throw unfit('That pause has no limit, so it takes no amount.');
  const amount = readNumber(text, limit.unit === 'usd' ? 'dollars' : 'tokens', limit.unit !== 'usd');
  if (typeof amount === 'string') throw unfit(`The amount ${amount}.`);
  if (amount <= 0 || amount >= MOST_MORE) throw unfit('Give an amount above 0, such as 20 or 12.50.');
  return amount;
}

/** One listed sender's commands. Each gives the lines of its reply, or throws an `ApiError` that says why not. */
export class Orders {
  constructor(
    private readonly monitor: ChatHost,
    private readonly reconciler: Reconciler,
    private readonly viewer: Viewer,
    private readonly name: string,
  ) {}

  /** With no subject, the home. */
  async pause(subject: Subject | null): Promise<string[]> {
    const { monitor, name } = this;
    const card = subject && (await this.unmovedCard(subject, 'pause'));
    const what = card ? ({ scope: 'card', board: card.board, cardId: card.id } as const) : ({ scope: 'home' } as const);
    const { id, detail } = await pause(monitor, this.reconciler, { ...what, name }, this.viewer);
    return [plain(detail), ...this.undoing(subjectOfPause(monitor, id))];
  }

  async resume({ pauseId, card }: Subject, amount: string): Promise<string[]> {
    if (pauseId === undefined) {
      if (card?.holdId === undefined) throw unfit('That code is not about a pause or a hold.');
      if (amount) throw unfit('A held card takes no amount.');
      return this.act('release', card);
    }
    const paused = this.monitor.pauses().find(({ id }) => id === pauseId);
    const body = { name: this.name, more: paused && amount ? amountIn(amount, paused) : null };
    const { result, detail } = await resume(this.monitor, this.reconciler, pauseId, body, this.viewer);
    const what = paused ? `${scopeText(paused)}${paused.cardId ? ` (${paused.cardId})` : ''}` : 'It';
    if (result === 'done') return [plain(`${what} is resumed. ${detail ?? ''}`)];
    return detail ? [UNDER_WAY, plain(detail)] : [UNDER_WAY];
  }

  async keep(subject: Subject): Promise<string[]> {
    return this.act('keep', await this.unmovedCard(subject, 'keep'));
  }

  async hold(subject: Subject): Promise<string[]> {
    const card = await this.unmovedCard(subject, 'hold');
    const lines = await this.act('hold', card);
    const { board, id } = card;
    const { holdId } = seenOf(await requireCard(requireBoard(this.monitor, board), id));
    return holdId === null ? lines : [...lines, ...this.undoing({ card: { board, id, holdId } })];
  }

  async unblock({ stopped }: Subject, note: string): Promise<string[]> {
    if (!stopped) throw unfit('That code is not about a stopped card.');
    if (note.length > LIMITS.noteCharacters)
      throw unfit(`A note may have at most ${number(LIMITS.noteCharacters)} characters.`);
    const results = [];
    for (const [board, cards] of groupBy(stopped, (card) => card.board))
      results.push(...(await unblock(this.monitor, board, { cards, note, name: this.name }, this.viewer)).results);
    const freed = groupBy(
      results.filter(({ ok }) => ok),
      ({ status }) => status,
    );
    const left = results.filter(({ ok }) => !ok);
    return [
      ...[...freed].map(
        ([status, own]) =>
          `${own.length === 1 ? `${own[0].id} is` : `${number(own.length)} cards are`} unblocked, and now ${status}.`,
      ),
      ...left.slice(0, NAMED_REFUSALS).map(({ id, error }) => `Nothing was done to ${id}. ${error?.message}`),
      ...(left.length > NAMED_REFUSALS ? [`Nor to ${plural(left.length - NAMED_REFUSALS, 'other card')}.`] : []),
    ].map(plain);
  }

  private async act(action: ActionBody['action'], { board, id, runId, holdId }: Card): Promise<string[]> {
    const body = { action, runId, name: this.name, seen: holdId === undefined ? undefined : { holdId } };
    const { result, detail } = await act(this.monitor, this.reconciler, board, id, body, this.viewer);
    return [detail && `${id}: ${detail}`, result === 'pending' && UNDER_WAY].flatMap((own) => (own ? plain(own) : []));
  }

  /** A pause names no run, and a card that is rerun has no one run to name, so those are checked here. */
  private async unmovedCard({ card }: Subject, action: 'pause' | 'keep' | 'hold'): Promise<Card> {
    if (!card || card.holdId !== undefined) throw unfit('That code is not about a run.');
    const { monitor, name } = this;
    const board = requireBoard<BoardControls>(monitor, card.board);
    const found = await requireCard(board, card.id);
    const isUnmoved = card.incident
      ? incidentsOn(monitor.boards).some(({ id }) => id === card.incident)
      : found.status === 'running' && found.run?.id === card.runId;
    if (isUnmoved) return card;
    const message = `${card.id} has moved on since, so nothing was done. ${whoDidWhat(board, found, monitor.now)}`;
    const entry = { action, name, actor: this.viewer.actor, at: monitor.now, cardId: card.id, title: found.title };
    return refuse(board, [entry], new ApiError(409, 'card_moved', message));
  }

  private undoing(subject: Subject): string[] {
    return offered(this.monitor, () => [replyFor(this.monitor, 'resume', subject)]);
  }
}
