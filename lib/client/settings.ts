import { isApiError } from '@/lib/contract/errors';
import type { PreviewQuery } from '@/lib/contract/inputs';
import type { Coverage, LimitPreview, Proposal } from '@/lib/contract/set-up';
import type { GateAnswer, SettingsView } from '@/lib/contract/settings';
import type { Guardrail } from '@/lib/rules/runs/limits';
import { keepPreviousData, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { call } from './api';
import { recallName } from './remembered';
import { useSendOnce, type Sender } from './send-once';
import { applied, clashesOf, NO_DRAFT, patchOf, withEdit } from './settings-draft';
import type { Clashes, Draft, Path, Stance, Tree } from './settings-draft';

const SETTINGS = ['settings'];
const COVERAGE = ['coverage'];
const PREVIEW = 'limit-preview';
const POLL_MS = 3000;
const TYPING_MS = 250;

/** An editor may change the file at any time. */
export const useSettings = (enabled: boolean): UseQueryResult<SettingsView> =>
  useQuery({ queryKey: SETTINGS, queryFn: () => call('GET /api/settings', {}), refetchInterval: POLL_MS, enabled });

export const useCoverage = (): UseQueryResult<Coverage> =>
  useQuery({ queryKey: COVERAGE, queryFn: () => call('GET /api/coverage', {}), refetchInterval: POLL_MS });

/** It stands still while it is shown, so that what is confirmed is what was read. */
export const useProposal = (): UseQueryResult<Proposal> =>
  useQuery({
    queryKey: ['proposal'],
    queryFn: () => call('GET /api/limits/proposal', {}),
    gcTime: 0,
    staleTime: Infinity,
  });

export function usePreview(limits: PreviewQuery): UseQueryResult<LimitPreview> {
  const typed = JSON.stringify(limits);
  const [settled, settle] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(settle, TYPING_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  return useQuery({
    queryKey: [PREVIEW, settled],
    queryFn: () => call('GET /api/limits/preview', JSON.parse(settled) as PreviewQuery),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.isPartial ? POLL_MS : 60_000),
  });
}

export function useInstallGate(): Sender<GateAnswer, void> {
  const client = useQueryClient();
  return useSendOnce({
    mutationFn: () => call('POST /api/settings/gate', { name: recallName() }),
    onSettled: () => client.invalidateQueries({ queryKey: COVERAGE }),
  });
}

export function useTestSend(): Sender<{ ok: boolean; error: string | null }, string> {
  const client = useQueryClient();
  return useSendOnce({
    mutationFn: (id) => call('POST /api/settings/test', { id, name: recallName() }),
    onSettled: () => client.invalidateQueries({ queryKey: SETTINGS }),
  });
}

export const isConflict = (error: Error | null): boolean => isApiError(error) && error.code === 'settings_changed';

type Patch = { settings: Tree; version: string };

export function useSave(): Sender<SettingsView, Patch> {
  const client = useQueryClient();
  return useSendOnce({
    mutationFn: (patch) => call('PATCH /api/settings', { ...patch, name: recallName() }),
    onSuccess: async (view) => {
      await client.cancelQueries({ queryKey: SETTINGS });
      client.setQueryData(SETTINGS, view);
      void client.invalidateQueries({ queryKey: [PREVIEW] });
    },
    onError: () => client.invalidateQueries({ queryKey: SETTINGS }),
  });
}

export interface SettingsForm {
  view: SettingsView;
  draft: Draft;
  /** The file's settings with the draft laid over them. */
  shown: Tree;
  isChanged: boolean;
  clashes: Clashes;
  saving: Pick<Sender<SettingsView, Patch>, 'error' | 'isPending' | 'isSuccess'>;
  /** What the last refused save said of each key that has not been edited since. */
  errors: Map<string, string>;
  /** A blank value removes a key or an entry, and the place after a list's last adds one. */
  set: (path: Path, value: unknown) => void;
  choose: (guardrail: Guardrail, stance: Stance) => void;
  save: (then?: (view: SettingsView) => void) => void;
  discard: () => void;
}

export function useSettingsForm(view: SettingsView): SettingsForm {
  const [draft, setDraft] = useState(NO_DRAFT);
  /** The version that the person was looking at when they began. */
  const [base, setBase] = useState<string | null>(null);
  /** Its settings, which outlast a refused save. */
  const [began, setBegan] = useState(view.settings);
  const [errors, setErrors] = useState(new Map<string, string>());
  const saving = useSave();
  const shown = applied(view.settings, draft);
  const patch = patchOf(view.settings, shown);
  const isChanged = Object.keys(patch).length > 0;
  const change = (next: (last: Draft) => Draft): void => {
    if (!isChanged || base === null) setBase(view.version);
    if (!isChanged) setBegan(view.settings);
    setDraft((last) => next(isChanged ? last : { ...last, edits: [] }));
  };
  const clear = (): void => {
    setDraft(NO_DRAFT);
    setBase(null);
    setErrors(new Map());
  };
  return {
    ...{ view, draft, shown, isChanged, saving, errors },
    clashes: clashesOf(began, view.settings, draft),
    set(path, value) {
      change((last) => withEdit(last, view.settings, path, value));
      setErrors((last) => new Map([...last].filter(([key]) => !`${key}.`.startsWith(`${path.join('.')}.`))));
    },
    choose: (guardrail, stance) => change((last) => ({ ...last, stances: { ...last.stances, [guardrail]: stance } })),
    save: (then) =>
      saving.mutate(
        { settings: patch, version: base ?? view.version },
        {
          onSuccess(saved) {
            clear();
            then?.(saved);
          },
          onError(error) {
            if (isConflict(error)) setBase(null);
            const fields = (isApiError(error) && error.fields) || [];
            setErrors(new Map(fields.map(({ path, message }) => [path.join('.'), message])));
          },
        },
      ),
    discard() {
      clear();
      saving.reset();
    },
  };
}
