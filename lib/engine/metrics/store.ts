import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { covers, packLabel, readGates, sourceOf } from '@/lib/engine/packs/gates';
import type { RunStart } from '@/lib/engine/runs/records';
import { type Setting, Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import { databaseFile } from '@/lib/engine/workspace/records-dir';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import type { Problem } from '@/lib/system/problems';
import { sourceSchema } from '@/lib/system/problems';
import type { Point, SeriesId } from './sample';
import { seriesKey } from './sample';
import type { SeriesSummary } from './trend';

export const STORE_TOGGLE = 'metrics_store';

/** Where samples are kept. `where` is null when nothing is, by choice or with a `refusal`. */
export interface Store {
  name: string;
  where: string | null;
  refusal: Problem | null;
}

export const sharedDir = ({ declared, resolve }: Workspace): string | null =>
  declared.metrics_dir ? resolve(declared.metrics_dir) : null;

export function storeOf(workspace: Workspace, setting: Setting | null | undefined): Store {
  const name = setting?.value ?? 'workspace';
  if (name === 'off') return { name, where: null, refusal: null };
  if (name === 'workspace') return { name, where: databaseFile(workspace.stateDir), refusal: null };
  const where = name === 'shared' ? sharedDir(workspace) : null;
  if (where) return { name, where, refusal: null };
  const refusal =
    name === 'shared'
      ? {
          message: 'No metric history is kept: metrics_store is shared, and the descriptor has no metrics_dir.',
          next: 'Add "metrics_dir: FOLDER" to it, or run "deck toggle set metrics_store workspace".',
          source: { file: workspace.descriptor.file },
        }
      : {
          message: `No metric history is kept: metrics_store is "${name}", from ${setting?.source}.`,
          next: 'Set it to workspace, shared or off.',
          source: setting?.at ?? undefined,
        };
  return { name, where: null, refusal };
}

/** The caller's store. It is one for all repositories, because their series are read side by side. */
export const currentStore = (knowledge: Knowledge): Store =>
  storeOf(knowledge.workspace, new Toggles(knowledge, toggleContextOf(knowledge)).find(STORE_TOGGLE, null));

/** The store that was in force when a run began. */
export const storeOfRun = (workspace: Workspace, { toggles }: Pick<RunStart, 'toggles'>): Store =>
  storeOf(
    workspace,
    toggles.find(({ id, repo }) => id === STORE_TOGGLE && repo === null),
  );

export interface PointFilter {
  /** Only the latest so many. */
  limit?: number | undefined;
  /** An ISO time. */
  since?: string | undefined;
  withoutGaps?: boolean | undefined;
}

/** A store, opened for reading. */
export interface MetricHistory {
  /** Differs once a series, or without one any series, has a new point. */
  stamp?(series?: SeriesId): unknown;
  series(): (SeriesId & { file: string })[];
  /** Oldest first. */
  points(series: SeriesId, stretch?: PointFilter): Point[];
  /** With a run, it ends at that run's sample, and is empty when the run left none. */
  summary(series: SeriesId, untilRun?: string): SeriesSummary;
  /** Lines that could not be read. */
  skipped: number;
  problems: Problem[];
}

export const declaredMeasureSchema = z.object({
  gate: z.string(),
  id: z.string(),
  key: z.string(),
  title: z.string(),
  pattern: z.string(),
  unit: z.string(),
  better: z.enum(['lower', 'higher']).nullable(),
  pack: z.string(),
  source: sourceSchema,
});
type DeclaredMeasure = z.infer<typeof declaredMeasureSchema> & { covers(repo: string | null): boolean };

/** Use as `knowledge.part(readDeclared)`. */
export function readMeasures(knowledge: Knowledge): DeclaredMeasure[] {
  const { repos } = knowledge.workspace;
  return knowledge.part(readGates).flatMap((gate) =>
    (gate.entry.measures ?? []).map(({ id, title = id, pattern, unit = '', better = null }) => ({
      ...{ gate: gate.id, id, key: seriesKey({ gate: gate.id, metric: id }), title, pattern, unit, better },
      pack: packLabel(gate),
      source: sourceOf(gate, 'measures'),
      covers: (repo: string | null) =>
        gate.entry.per_repo ? repo !== null && repos.has(repo) && covers(gate, repo) : repo === null,
    })),
  );
}

/** The measure that still feeds a series, if any does. */
export const declarationOf = (knowledge: Knowledge, { key, repo }: SeriesId): DeclaredMeasure | undefined =>
  knowledge.part(readMeasures).find((measure) => measure.key === key && measure.covers(repo));
