import path from 'node:path';
import { changedPaths, readUnits, type UnitContent } from '@/lib/engine/change/fingerprints';
import { ABSENT, partKey } from '@/lib/engine/change/report';
import type { Knowledge } from '@/lib/engine/knowledge';
import { recordCreatedFiles } from '@/lib/engine/workspace/created-files';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { digest } from '@/lib/system/names';
import type { Snapshot } from './records';

export interface InputState {
  id: string;
  snapshot: Snapshot;
  units: ReadonlyMap<string, UnitContent>;
}

export const snapshotId = (snapshot: Snapshot): string => digest(JSON.stringify(Object.entries(snapshot).sort()));

/** The same for some of its units. `part` is what a gate's `inputs` pick. */
export const contentDigest = (snapshot: Snapshot, units: readonly string[], part?: string): string =>
  snapshotId(
    Object.fromEntries(
      units.map((unit) => [unit, (part && snapshot[partKey(unit, part)]) || snapshot[unit] || ABSENT]),
    ),
  );

function inputStateOf(locator: UnitLocator, units: ReadonlyMap<string, UnitContent>): InputState {
  // A sparse checkout knows the content of a unit that its gates cannot see.
  const snapshot = Object.fromEntries(
    [...units].flatMap(([name, { fingerprint, parts }]) => [
      [name, locator.of(name).present ? fingerprint : ABSENT],
      ...Object.entries(locator.of(name).present ? parts : {}).map(([key, part]) => [partKey(name, key), part]),
    ]),
  );
  return { id: snapshotId(snapshot), snapshot, units };
}

export const PATHS_NAMED = 20;

/** Keeps the fingerprints of a run's inputs up to date while its gates run. */
export class InputWatch {
  private readonly first: InputState;
  private latest: InputState;

  constructor(
    private readonly knowledge: Knowledge,
    private readonly locator: UnitLocator,
    units: ReadonlyMap<string, UnitContent>,
    /** On the stage: whether a link has edited a file. */
    private readonly isEdited: (file: string) => boolean = () => false,
  ) {
    this.first = inputStateOf(locator, units);
    this.latest = this.first;
  }

  /** What the next check is about. On the stage that stays what was laid out, since links edit manifests after it. */
  get current(): InputState {
    return this.locator.isStage ? this.first : this.latest;
  }

  /** `hasOutputs`: a gate that declares some has run since the last reading. */
  async reread(names: readonly string[], hasOutputs = false): Promise<void> {
    const { knowledge, locator, latest } = this;
    const fresh = await readUnits(knowledge, locator, names);
    const created = [...(hasOutputs ? fresh : [])].flatMap(([name, { untracked }]) => {
      const known = new Set(latest.units.get(name)?.untracked);
      return untracked.filter((file) => !known.has(file)).map((file) => path.join(locator.of(name).dir ?? '', file));
    });
    if (created.length > 0) {
      await recordCreatedFiles(knowledge.workspace, created);
      return this.reread(names);
    }
    this.latest = inputStateOf(locator, new Map([...latest.units, ...fresh]));
  }

  /** The paths in the given units that differ from an earlier reading, as `unit/path`. `part` is what a gate's `inputs` pick. */
  changedSince(before: InputState, names: readonly string[], part?: string): string[] {
    if (before.id === this.latest.id) return [];
    const paths = names.flatMap((name) => {
      const [then, now] = [before.units.get(name), this.latest.units.get(name)];
      if (!then || !now || (then.fingerprint === ABSENT && now.fingerprint === ABSENT)) return [];
      const location = this.locator.of(name);
      return changedPaths(location, then, now, part)
        .filter((file) => !this.isEdited(path.join(location.dir ?? '', file)))
        .map((file) => (file === '.' ? name : `${name}/${file}`));
    });
    return paths.slice(0, PATHS_NAMED);
  }
}
