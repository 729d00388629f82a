import type { GatePlan, PlannedCheck } from '@/lib/engine/gates/plan';
import type { Levels } from '@/lib/engine/gates/plan-schema';
import type { Graph } from '@/lib/engine/graph/graph';
import type { Waiver } from '@/lib/engine/runs/records';
import type { Setting } from '@/lib/engine/toggles/resolve';
import type { Problem } from '@/lib/system/problems';
import type { Weakening } from './edits';

/** One check that the policy weighs for a task. */
export interface Requirement {
  gate: GatePlan;
  check: PlannedCheck;
  required: boolean;
  /** The task's version of the collection takes it away or redefines it, and no lead has accepted that. */
  contested: boolean;
  /** The team has changed it since the task's version of the collection left the base. */
  outdated: boolean;
  /** Its definition in the task's version. */
  ownDefinition: string | null;
  /** Why a run under the task's own level and choices would not supply it. `isForTask`: a lead added it for this task. */
  leftOut: { isByLevel: boolean; isForTask: boolean; why: string } | null;
  /** Its rung is at or below `min_gate_level`. */
  underFloor: boolean;
}

export interface PolicyEdit extends Weakening {
  /** The team has it already, so it is only told of. */
  isOnBase: boolean;
  acceptance: Waiver | undefined;
}

export interface Shortfall {
  /** The task's level where it falls short. */
  level: string;
  wanted: Setting;
}

/** What the team requires of one task. */
export interface Policy {
  graph: Graph;
  /** The units that lie in each unit's folder. */
  nested: ReadonlyMap<string, readonly string[]>;
  ladder: string[];
  /** The rungs that are required: the team's, or the task's where those are higher. */
  levels: Levels;
  /** The levels of the task's last run, else of its choices. */
  ownLevels: Levels;
  gates: GatePlan[];
  /** By rung. */
  checks: Requirement[];
  edits: PolicyEdit[];
  /** What the team has changed in the descriptor, so that the checkouts have to be read again. */
  outdatedFacts: string[];
  /** The task's level is below the team's, and below its floor. */
  shortfall: Shortfall | null;
  belowFloor: Shortfall | null;
  /** Units that may go without a check, each with the team's reason. */
  unchecked: ReadonlyMap<string, string>;
  /** Units whose results count only from CI, and those whose commits must name the task. */
  wantsCi: ReadonlySet<string>;
  wantsLink: ReadonlySet<string>;
  /** Why what is required cannot be told. */
  problems: Problem[];
}
