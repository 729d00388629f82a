import type { SeenBase } from '@/lib/engine/change/newest';
import type { PullLookup } from '@/lib/engine/change/pull';
import type { Change } from '@/lib/engine/change/report';
import type { SeriesId } from '@/lib/engine/metrics/sample';
import type { Trend } from '@/lib/engine/metrics/trend';
import type { MountReport } from '@/lib/engine/mounts/report';
import type { Run, Snapshot, Waiver } from '@/lib/engine/runs/records';
import type { SettingInForce } from '@/lib/engine/toggles/in-force';
import type { LeadChoice } from '@/lib/engine/toggles/lead-choice';
import type { Problem } from '@/lib/system/problems';
import type { Asked } from './asked';
import type { OnBoard } from './on-board';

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
