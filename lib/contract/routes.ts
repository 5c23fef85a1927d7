// Every route's input and answer. The server and the browser are both checked against this.

import type * as z from 'zod';
import type { ActionAnswer, CardActivity, Controls } from './actions';
import type { AuditEntry } from './audit';
import type { CardList, CardView, CommentList, FoundCard } from './cards';
import {
  acknowledgeBody,
  actionBody,
  auditQuery,
  boardQuery,
  boardsQuery,
  cardsQuery,
  commentsQuery,
  historyQuery,
  pageQuery,
  pauseBody,
  previewQuery,
  reportQuery,
  resumeBody,
  runsQuery,
  searchQuery,
  spendQuery,
  unblockBody,
  wavesQuery,
} from './inputs';
import type { Pause, ResumeAnswer } from './pauses';
import type { Coverage, LimitPreview, Proposal } from './set-up';
import type { Report } from './report';
import type { RunList } from './runs';
import {
  settingsGateBody,
  settingsPatchBody,
  settingsTestBody,
  type GateAnswer,
  type SettingsView,
  type TestAnswer,
} from './settings';
import type { BoardHistory, BoardSummary, Pulse, Snapshot } from './snapshot';
import type { SpendReport } from './spend';
import type { Triage, UnblockResult } from './triage';
import type { WaveList, WaveView } from './waves';

/** `Response` stands for an answer that is not JSON. */
export interface Answers {
  'GET /api/health': { ok: boolean };
  'GET /api/boards': { boards: BoardSummary[] };
  'GET /api/boards/{slug}': Snapshot;
  'GET /api/boards/{slug}/cards': CardList;
  'GET /api/boards/{slug}/cards/{id}': CardView;
  'GET /api/boards/{slug}/cards/{id}/activity': CardActivity;
  'GET /api/boards/{slug}/cards/{id}/actions': Controls;
  'POST /api/boards/{slug}/cards/{id}/actions': ActionAnswer;
  'GET /api/boards/{slug}/history': BoardHistory;
  'POST /api/boards/{slug}/unblock': { results: UnblockResult[] };
  'POST /api/boards/{slug}/acknowledge': { until: number };
  'GET /api/pauses': { pauses: Pause[] };
  'POST /api/pauses': { id: number; detail: string };
  'POST /api/pauses/{id}/resume': ResumeAnswer;
  'GET /api/settings': SettingsView;
  'PATCH /api/settings': SettingsView;
  'POST /api/settings/test': TestAnswer;
  'POST /api/settings/gate': GateAnswer;
  'GET /api/live': { pulse: Pulse; snapshots: Snapshot[] };
  'GET /api/stream': Response;
  'GET /api/spend': SpendReport;
  'GET /api/spend.csv': Response;
  'GET /api/report': Report;
  'GET /api/triage': Triage;
  'GET /api/audit': { entries: AuditEntry[]; nextCursor: number | null };
  'GET /api/cards': { cards: FoundCard[] };
  'GET /api/runs': RunList;
  'GET /api/limits/preview': LimitPreview;
  'GET /api/limits/proposal': Proposal;
  'GET /api/coverage': Coverage;
  'GET /api/waves': WaveList;
  'GET /api/boards/{slug}/waves': WaveList;
  'GET /api/boards/{slug}/waves/{root}': WaveView;
  'GET /api/boards/{slug}/cards/{id}/comments': CommentList;
  /** The access guard answers this one itself. */
  'POST /api/sign-out': { ok: true };
  'GET /metrics': Response;
}

export type RouteName = keyof Answers;

/** The query of a GET, or the body of any other. */
export const INPUTS = {
  'GET /api/boards/{slug}/cards': cardsQuery,
  'GET /api/boards/{slug}/history': historyQuery,
  'POST /api/boards/{slug}/unblock': unblockBody,
  'POST /api/boards/{slug}/acknowledge': acknowledgeBody,
  'POST /api/boards/{slug}/cards/{id}/actions': actionBody,
  'POST /api/pauses': pauseBody,
  'POST /api/pauses/{id}/resume': resumeBody,
  'PATCH /api/settings': settingsPatchBody,
  'POST /api/settings/test': settingsTestBody,
  'POST /api/settings/gate': settingsGateBody,
  'GET /api/live': boardsQuery,
  'GET /api/stream': boardsQuery,
  'GET /api/spend': spendQuery,
  'GET /api/spend.csv': spendQuery,
  'GET /api/report': reportQuery,
  'GET /api/triage': boardQuery,
  'GET /api/audit': auditQuery,
  'GET /api/cards': searchQuery,
  'GET /api/runs': runsQuery,
  'GET /api/limits/preview': previewQuery,
  'GET /api/waves': wavesQuery,
  'GET /api/boards/{slug}/waves': pageQuery,
  'GET /api/boards/{slug}/cards/{id}/comments': commentsQuery,
} satisfies Partial<Record<RouteName, z.ZodType>>;

export type InputOf<Name extends RouteName> = Name extends keyof typeof INPUTS
  ? z.output<(typeof INPUTS)[Name]>
  : unknown;

/** The names in a route's braces. */
export type ParamsOf<Name extends string> = Name extends `${string}{${infer Param}}${infer Rest}`
  ? Record<Param, string> & ParamsOf<Rest>
  : object;
