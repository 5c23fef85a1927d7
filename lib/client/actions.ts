import type { ActionAnswer } from '@/lib/contract/actions';
import { isApiError } from '@/lib/contract/errors';
import type { AcknowledgeBody, ActionBody, PauseBody, ResumeBody } from '@/lib/contract/inputs';
import type { ResumeAnswer } from '@/lib/contract/pauses';
import type { UnblockResult } from '@/lib/contract/triage';
import { groupBy } from '@/lib/util/collections';
import { messageOf, plural } from '@/lib/util/format';
import { useQueryClient } from '@tanstack/react-query';
import { call } from './api';
import { notify, notifyFailure } from './notices';
import { FOLLOWS_BOARD } from './queries';
import { recallName } from './remembered';
import { useSendOnce, type Sender } from './send-once';

export interface UnblockOrder {
  cards: { board: string; id: string; blockId: string }[];
  note?: string;
}

/** One board's failure must not hide what happened on the others. */
async function unblockOn(board: string, { cards, note }: UnblockOrder): Promise<UnblockResult[]> {
  try {
    const body = { cards: cards.map(({ id, blockId }) => ({ id, blockId })), note, name: recallName() };
    return (await call('POST /api/boards/{slug}/unblock', { slug: board, ...body })).results;
  } catch (error) {
    const failure = { code: isApiError(error) ? error.code : 'failed', message: messageOf(error) };
    return cards.map(({ id }) => ({ id, ok: false, error: failure }));
  }
}

export function describeResults(results: UnblockResult[]): string[] {
  const freed = results.filter(({ ok }) => ok).length;
  const refusals = groupBy(
    results.filter(({ ok }) => !ok),
    ({ error }) => error?.message,
  );
  return [
    ...(freed ? [`Unblocked ${plural(freed, 'card')}.`] : []),
    ...[...refusals].map(
      ([message, same]) => `${same.length === 1 ? same[0].id : plural(same.length, 'card')}: ${message}`,
    ),
  ];
}

export function useUnblock(): Sender<UnblockResult[], UnblockOrder> {
  const client = useQueryClient();

  return useSendOnce({
    mutationFn: async ({ cards, note }) => {
      const boards = [...groupBy(cards, (card) => card.board)];
      return (await Promise.all(boards.map(([board, own]) => unblockOn(board, { cards: own, note })))).flat();
    },
    // The button stays disabled until the lists have caught up.
    onSuccess: (results) => {
      notify(describeResults(results), !results.every(({ ok }) => ok));
      return client.invalidateQueries({ queryKey: [FOLLOWS_BOARD] });
    },
  });
}

export function useAcknowledge(board: string): Sender<unknown, AcknowledgeBody> {
  return useSendOnce({
    mutationFn: (body) => call('POST /api/boards/{slug}/acknowledge', { slug: board, ...body }),
    onError: notifyFailure,
  });
}

export function useAction(slug: string, id: string): Sender<ActionAnswer, ActionBody> {
  const client = useQueryClient();
  return useSendOnce({
    mutationFn: (body) => call('POST /api/boards/{slug}/cards/{id}/actions', { slug, id, name: recallName(), ...body }),
    onSuccess: ({ result, detail }) => detail && notify(result === 'done' ? [detail] : ['Still under way.', detail]),
    onError: notifyFailure,
    onSettled: () => client.invalidateQueries({ queryKey: [FOLLOWS_BOARD] }),
  });
}

/** The pause's own row tells its effect as that unfolds, so the notice does not. */
export function usePause(): Sender<unknown, PauseBody> {
  return useSendOnce({
    mutationFn: (body) => call('POST /api/pauses', { ...body, name: recallName() }),
    onSuccess: () => notify(['Paused.']),
  });
}

export function useResume(id: number): Sender<ResumeAnswer, ResumeBody> {
  return useSendOnce({
    mutationFn: (body) => call('POST /api/pauses/{id}/resume', { id: String(id), ...body, name: recallName() }),
    onSuccess: ({ result, detail }) => notify([result === 'done' ? 'Resumed.' : 'Still being resumed.', detail ?? '']),
    onError: notifyFailure,
  });
}

export interface ModelOrder {
  cards: { board: string; id: string; title: string; status: string }[];
  model: string;
}

export function useModelChange(): Sender<void, ModelOrder> {
  return useSendOnce({
    mutationFn: async ({ cards, model }) => {
      const tally = { done: 0, pending: 0 };
      const failures: string[] = [];
      // Each starts a `hermes`, so they go one at a time.
      for (const { board, id, title, status } of cards) {
        const body = { action: 'reassign', runId: null, model, seen: { status }, name: recallName() } as const;
        await call('POST /api/boards/{slug}/cards/{id}/actions', { slug: board, id, ...body }).then(
          ({ result }) => (tally[result] += 1),
          (error) => failures.push(`${title}: ${messageOf(error)}`),
        );
      }
      const lines = [
        tally.done > 0 ? `${plural(tally.done, 'card now uses', 'cards now use')} ${model}.` : '',
        tally.pending > 0 ? `${plural(tally.pending, 'card is', 'cards are')} still being changed.` : '',
        ...failures,
      ];
      notify(lines.filter(Boolean), failures.length > 0);
    },
  });
}
