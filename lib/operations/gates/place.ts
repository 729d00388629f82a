import path from 'node:path';
import { ecosystemsIn, readManifests } from '@/lib/engine/change/manifests';
import type { Link } from '@/lib/engine/ecosystems/links';
import type { GatePlan, PlannedCheck } from '@/lib/engine/gates/plan';
import { narrowPlan } from '@/lib/engine/gates/selection';
import { checksByKey } from '@/lib/engine/policy/required';
import type { OnStage } from '@/lib/engine/runs/execute';
import { InputWatch } from '@/lib/engine/runs/input-watch';
import { StagePlan } from '@/lib/engine/stage/plan';
import { Slot, stagesDir } from '@/lib/engine/stage/slots';
import { type CheckUnits, Stage } from '@/lib/engine/stage/stage';
import { unitsRunBy } from '@/lib/engine/verdict/links';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Context } from '@/lib/operations/context';
import { problemOf } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import type { PreparedRun } from './prepare';
import { checksToRun, ownUnits } from './stage-choice';

/** Where a run's checks run: in the working copies, or on a stage that it holds until `release`. */
export interface Place {
  /** With the folders of this place in their commands. */
  plans: GatePlan[];
  /** Lays out, installs and links. That may take long, so the run is on record by then. */
  setUp(): Promise<{ locator: UnitLocator; watch: InputWatch; onStage?: OnStage }>;
  release(): Promise<void>;
}

export async function takePlace(context: Context, prepared: PreparedRun): Promise<Place> {
  const { knowledge, locator, units } = prepared.change;
  const inPlace = (plans: GatePlan[]): Place => ({
    plans,
    setUp: async () => ({ locator, watch: new InputWatch(knowledge, locator, units) }),
    release: async () => {},
  });
  if (!prepared.staged || checksToRun(prepared.plans).length === 0) return inPlace(prepared.plans);
  const note = (step: string): void => context.onProgress?.({ step, state: 'note' });
  let slot: Slot | null = null;
  try {
    slot = await Slot.take(
      knowledge.workspace,
      () => note('Waiting for another run to leave the stage.'),
      context.signal,
    );
    // Only an interrupt ends the wait, and then no check is started.
    return slot ? await onStage(prepared, slot, context.signal, note) : inPlace(prepared.plans);
  } catch (error) {
    await slot?.release(false);
    const reason = `the stage could not be made: ${problemOf(error).message.replace(/\.$/, '')}`;
    const next = `Check the room and the permissions of ${stagesDir(knowledge.workspace)}, or name another folder in DECK_STAGE_DIR.`;
    return inPlace(narrowPlan(prepared.plans, () => ({ status: 'blocked', cause: 'fault', reason, next })));
  }
}

async function onStage(
  { change, inputs, links, covered, plans, plansFor, isOnBase }: PreparedRun,
  slot: Slot,
  signal: AbortSignal | undefined,
  note: (text: string) => void,
): Promise<Place> {
  const { knowledge, locator } = change;
  const unitsOf = (check: PlannedCheck): CheckUnits => {
    const own = ownUnits(check, covered);
    // A gate with `inputs` may still open what lies beside it.
    const read = [check, { ...check, only: null }].flatMap((each) => inputs.unitsOf(each, own));
    return { own, read: unique(read), run: unique([...own, ...unitsRunBy(inputs, links.dependencies, check, own)]) };
  };
  const everySource = (await change.sources(inputs.reach.dirty)).map((each) => (isOnBase && each.onBase) || each);
  const lasting = (unit: string): Link[] => links.ofUnit(unit).filter(({ from }) => from === 'folder');
  const stages: Stage[] = [];
  const stageFor = async (
    name: string,
    checks: readonly PlannedCheck[],
    linksOf: (unit: string) => Link[],
  ): Promise<[Stage, string[]]> => {
    const all = checks.map(unitsOf);
    const wanted = new Set(all.flatMap(({ read }) => read));
    for (const unit of wanted) for (const link of linksOf(unit)) wanted.add(link.unit);
    const sources = everySource.filter(({ units }) => units.some((unit) => wanted.has(unit.name)));
    const ecosystems = await ecosystemsIn(knowledge, sources);
    const plan = new StagePlan(sources, ecosystems, await readManifests(knowledge, ecosystems, sources), linksOf);
    for (const unit of all.flatMap(({ run }) => run)) plan.add(unit);
    const stage = new Stage({ knowledge, locator, plan, dir: path.join(slot.dir, name), signal, note });
    stages.push(stage);
    return [stage, [...wanted].filter((unit) => change.units.has(unit))];
  };

  const checks = checksToRun(plans);
  const isTwice = (check: PlannedCheck): boolean =>
    !isOnBase && links.untilRelease(check, ownUnits(check, covered)).length > 0;
  // Each layout keeps its own installs, so that a consumer which is checked both ways is not installed twice a run.
  const isLinked = !isOnBase && checks.some((check) => links.ofCheck(check, ownUnits(check, covered)).length > 0);
  const [stage, laidOut] = await stageFor(isLinked ? 'linked' : 'plain', checks, (unit) =>
    isLinked ? links.ofUnit(unit) : isOnBase ? lasting(unit) : [],
  );
  const withoutLinks = async (): Promise<[Stage, ReturnType<typeof checksByKey>]> => {
    const [plain, units] = await stageFor('plain', checks.filter(isTwice), lasting);
    await plain.setUp(units);
    return [plain, checksByKey(plansFor(plain.locator))];
  };
  let pinned: ReturnType<typeof withoutLinks> | undefined;
  const asPinned: OnStage['asPinned'] = (check) => {
    if (!isTwice(check)) return null;
    pinned ??= withoutLinks();
    return pinned.then(([plain, moved]) => ({ stage: plain, check: moved.get(check.key)?.check ?? check }));
  };
  return {
    plans: plansFor(stage.locator),
    async setUp() {
      await stage.setUp(laidOut);
      const watch = new InputWatch(knowledge, stage.locator, stage.units, (file) => stage.isEdited(file));
      return { locator: stage.locator, watch, onStage: { stage, unitsOf, asPinned } };
    },
    release() {
      for (const each of stages) each.close();
      return slot.release(stages.some(({ hasInstalled }) => hasInstalled));
    },
  };
}
