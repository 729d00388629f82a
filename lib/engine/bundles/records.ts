import type { TaskLookup } from '@/lib/engine/board/finder';
import type { Acceptance, Term } from '@/lib/engine/board/task';
import type { SeenBase } from '@/lib/engine/change/newest';
import type { PullLookup } from '@/lib/engine/change/pull';
import type { Change } from '@/lib/engine/change/report';
import type { Worked } from '@/lib/engine/change/same-work';
import type { ConsultationView } from '@/lib/engine/consultations/consultation';
import type { UnreadableFile } from '@/lib/engine/consultations/published';
import type { StageEvent, TaskStages } from '@/lib/engine/consultations/stages';
import type { SeriesId } from '@/lib/engine/metrics/sample';
import type { Trend } from '@/lib/engine/metrics/trend';
import type { MountReport } from '@/lib/engine/mounts/report';
import type { Run, Snapshot, Waiver } from '@/lib/engine/runs/records';
import type { LeadChoice, SettingInForce } from '@/lib/engine/toggles/resolve';
import type { Problem } from '@/lib/system/problems';
import type { Bundle } from './schema';

/** A series' trend up to a run's own sample, and what could not be read on the way. Null when the run's store keeps nothing. */
export type Trends = (run: Run, series: SeriesId) => { trend: Trend; problems: readonly Problem[] } | null;

/** All that the store holds about a task. */
export interface TaskRecords extends Change {
  task: string;
  /** Oldest first. */
  runs: readonly Run[];
  snapshots: ReadonlyMap<string, Snapshot>;
  /** Its own that are in force, and every acceptance of an edit of the policy. */
  waivers: readonly Waiver[];
  /** The newest base that any clone has reported for its repositories. */
  bases?: readonly SeenBase[];
  /** The choices that were saved on the team server for it. */
  choices?: readonly SettingInForce[];
  leadChoices?: readonly LeadChoice[];
  board?: OnBoard;
  asked?: Asked;
  pulls?: PullLookup | undefined;
  mounts?: readonly MountReport[];
  /** Why these may not be all of the team's records, or not as the server has them. */
  apart?: Problem | undefined;
  /** The checkouts have changed since the reports were made. */
  isOutdated?: boolean;
  /** Left out by callers that need the verdict alone. */
  trends?: Trends;
}

/** What was asked about a task, and what became of it. */
export interface Asked {
  consultations: readonly ConsultationView[];
  events: readonly StageEvent[];
  /** Any consultation, for a gate or a toggle that was folded from one. */
  find(id: string): ConsultationView | undefined;
  /** Published files that cannot be read, and may be about the task. */
  unread: readonly UnreadableFile[];
  /** The same commits can go by several names: a ticket's, a branch's, a session's. */
  elsewhere?: readonly AskedElsewhere[];
  /** The session that claimed the task. */
  claimedIn?: string | undefined;
}

/** What was asked about another task. */
export interface AskedElsewhere extends Worked {
  consultations: readonly ConsultationView[];
  stages: TaskStages;
}

export const NOTHING_ASKED: Asked = { consultations: [], events: [], find: () => undefined, unread: [] };

/** What the boards, and deck's own notes, say about a task. */
export interface OnBoard extends TaskLookup {
  acceptances: readonly Acceptance[];
  unchanged: Bundle['change']['no_change'];
  /** All that it was seen to demand while in flight. */
  terms: readonly Term[];
}

export const NO_BOARD: OnBoard = {
  task: null,
  unknown: [],
  problems: [],
  partial: false,
  declared: false,
  awaited: [],
  acceptances: [],
  unchanged: [],
  terms: [],
};
