import path from 'node:path';
import pMap from 'p-map';
import { readUnits, type UnitContent } from '@/lib/engine/change/fingerprints';
import { type Source, treeOf } from '@/lib/engine/change/sources';
import { fingerprintOf } from '@/lib/engine/ecosystems/read';
import { commandOf, Steps } from '@/lib/engine/ecosystems/steps';
import { secretsOfEnvFiles } from '@/lib/engine/gates/env-files';
import type { Knowledge } from '@/lib/engine/knowledge';
import { RUN_STAGE, type UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { blobIdOf, isFile, isInside, realPath } from '@/lib/system/files';
import { GIT_PROCESSES } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { digest } from '@/lib/system/names';
import { problemOf } from '@/lib/system/problems';
import { listOf, oneLine, unique } from '@/lib/system/words';
import { type Keys, StagedCheckout } from './checkout';
import { arrangeCheckouts, copyLooseFiles, filesMatching, mirror } from './files';
import { StageLocator } from './locator';
import type { Root, StagePlan } from './plan';
import { Preparation, type StageFailure } from './preparation';
import type { StageRecord } from './record';
import { removeFolder, UNUSED } from './slots';

/** The units that a check vouches for, those whose code it may start, and all that it reads. */
export interface CheckUnits {
  own: readonly string[];
  run: readonly string[];
  read: readonly string[];
}

interface StageSetup {
  knowledge: Knowledge;
  /** Where the person's checkouts are. */
  locator: UnitLocator;
  plan: StagePlan;
  /** In a slot that this run holds. */
  dir: string;
  signal: AbortSignal | undefined;
  note(text: string): void;
}

const TOOLS_NAMED = 5;

/** A private layout of some checkouts, installed and linked. Close it after the last check. */
export class Stage {
  readonly locator: StageLocator;
  /** The units as they were laid out, before any step ran. */
  units = new Map<string, UnitContent>();
  private readonly checkouts: Map<Source, StagedCheckout>;
  private readonly failures = new Map<Source | string, StageFailure | null>();
  private readonly tools = new Map<Root, string[]>();
  private readonly carried: string[];
  private readonly steps: Steps;
  private readonly preparation: Preparation;
  private readonly logsDir: string;

  constructor(private readonly setup: StageSetup) {
    const { knowledge, locator, plan, dir, signal, note } = setup;
    const { workspace, env } = knowledge;
    this.locator = new StageLocator(workspace, locator, path.join(dir, 'tree'), plan.sources);
    const sources = plan.sources.toSorted((a, b) => a.registeredTop.length - b.registeredTop.length);
    const topOf = ({ registeredTop }: Source): string => this.locator.staged(registeredTop);
    const tops = sources.map(topOf);
    this.checkouts = new Map(sources.map((each) => [each, new StagedCheckout(env, each, topOf(each), dir, tops)]));
    this.carried = filesMatching(workspace.root, workspace.stage.carry);
    const carriedDirs = unique(this.carried.map((file) => path.resolve(workspace.root, file, '..')));
    const secrets = carriedDirs.flatMap((each) => secretsOfEnvFiles(each, each));
    this.steps = new Steps({ ...env.vars, ...this.vars }, { secrets, signal });
    this.logsDir = path.join(dir, 'logs');
    this.preparation = new Preparation({
      ...{ workspace, plan, note, steps: this.steps, logsDir: this.logsDir },
      checkoutOf: (source) => this.checkoutOf(source),
      failureOf: (source) => this.failures.get(source) ?? null,
    });
  }

  /** Lets a command that calls deck find the workspace, and the stage. */
  get vars(): Record<string, string> {
    return { DECK_ROOT: this.setup.knowledge.workspace.root, [RUN_STAGE]: this.locator.tree };
  }

  get hasInstalled(): boolean {
    return [...this.checkouts.values()].some(({ kept }) => kept === 'nothing');
  }

  /** What goes wrong here blocks the checks that it bears on, and no others. */
  async setUp(units: readonly string[]): Promise<void> {
    const { knowledge, plan } = this.setup;
    const keys = await this.layOut();
    const laidOut = units.filter((unit) => !this.layoutFailureOf(unit));
    this.units = await readUnits(knowledge, this.locator, laidOut);
    await this.inEachCheckout((checkout) => checkout.restoreEdits());
    for (const unit of plan.units.keys()) this.failures.set(unit, await this.preparation.ofUnit(unit));
    await this.inEachCheckout((checkout, source) => {
      const [sound, own] = [this.preparation.soundPartOf(source), keys.get(source)];
      const kept = own && sound !== 'nothing' ? { ...own, ...(sound === 'install' && { steps: '' }) } : null;
      return checkout.finish(kept, this.preparation.editedIn(source));
    });
  }

  failureOf({ run, read }: CheckUnits): StageFailure | null {
    const failures = [...read.map((unit) => this.layoutFailureOf(unit)), ...run.map((unit) => this.failures.get(unit))];
    return failures.find(Boolean) ?? null;
  }

  varsOf({ own }: CheckUnits): Record<string, string> {
    return { ...this.vars, ...this.preparation.varsOf(this.rootsOf(own)) };
  }

  /** Whether a link has edited a file, by its path on the stage. */
  isEdited(file: string): boolean {
    return [...this.checkouts].some(([source, { top }]) =>
      this.preparation.editedIn(source).includes(path.relative(top, file)),
    );
  }

  /** What a result says of the stage. `proofs` are those that `prove` gave. */
  recordOf({ run }: CheckUnits, proofs?: ReadonlyMap<Root, Record<string, string>>): StageRecord {
    const links = run.flatMap((consumer) =>
      (this.setup.plan.units.get(consumer)?.links ?? []).map(({ link: { ecosystem, name, unit }, made }) => ({
        ...{ consumer, ecosystem, name, unit, version: made?.upstream.pkg.version ?? null },
        proof: (made && proofs?.get(made.root)?.[name]?.replaceAll(this.setup.dir, 'STAGE')) ?? null,
      })),
    );
    const tools = unique(this.rootsOf(run).flatMap((root) => this.tools.get(root) ?? []));
    const { repos } = this.setup.knowledge.workspace.declared;
    const prepares = run.flatMap((unit) => (repos[unit]?.prepare ? [{ unit, command: repos[unit].prepare }] : []));
    return { links, prepares, tools, carried: this.carried.slice(0, LIMITS.filesPerRepository) };
  }

  /** A gate may have installed the published version again, so a pass counts only if its links still hold. */
  async prove(units: CheckUnits, log: string): Promise<{ record: StageRecord; failure: StageFailure | null }> {
    const proofs = new Map<Root, Record<string, string>>();
    const own = this.rootsOf(units.own);
    const linked = units.run.flatMap((unit) => this.setup.plan.units.get(unit)?.links ?? []);
    for (const root of unique(linked.flatMap(({ made }) => made?.root ?? []))) {
      try {
        proofs.set(
          root,
          await this.preparation.prove(root, this.preparation.varsOf(own.includes(root) ? own : [root]), log),
        );
      } catch (error) {
        this.checkoutOf(root.source).forget();
        const reason = `it passed, but not with its link to ${listOf([...root.links.keys()])}: ${problemOf(error).message}`;
        const next =
          units.own.length > 1
            ? 'Run the gate with "per_repo", and have it install nothing.'
            : 'Have the gate install nothing. The stage has done that.';
        return { record: this.recordOf(units), failure: { reason, next, log: null } };
      }
    }
    return { record: this.recordOf(units, proofs), failure: null };
  }

  /** Has the next run install these units afresh. */
  forget(units: readonly string[]): void {
    for (const { source } of this.rootsOf(units)) this.checkoutOf(source).forget();
  }

  close(): void {
    this.steps.close();
  }

  private async layOut(): Promise<Map<Source, Keys>> {
    const { knowledge, locator, dir, plan } = this.setup;
    const { workspace } = knowledge;
    const keys = new Map<Source, Keys>();
    await this.forAll(async () => {
      await removeFolder(this.logsDir);
      await arrangeCheckouts(
        this.locator.tree,
        path.join(dir, UNUSED),
        [...this.checkouts.values()].map(({ top }) => top),
      );
      const tops = locator.all().flatMap(({ checkout, dir: own }) => checkout?.registeredTop ?? own ?? []);
      await copyLooseFiles(workspace, this.locator, unique(tops));
    });
    await this.inEachCheckout((checkout) => checkout.checkOut());
    await pMap(plan.roots, (root) => this.readTools(root), { concurrency: GIT_PROCESSES });
    await this.inEachCheckout(async (checkout, source) => {
      const own = await this.keysOf(source);
      keys.set(source, own);
      await checkout.clean(own, unique(this.rootsIn(source).flatMap(({ ecosystem }) => ecosystem.entry.keep ?? [])));
    });
    // Whatever went wrong may lie in what was kept, so the next run starts from nothing.
    for (const [source, { top }] of this.checkouts)
      if (this.failures.get(source)) await removeFolder(top).catch(() => {});
    await this.forAll(async () => {
      for (const file of this.carried) {
        const [from, to] = [
          path.resolve(workspace.root, file),
          this.locator.staged(path.resolve(realPath(workspace.root), file)),
        ];
        if (isInside(this.locator.tree, to)) await mirror(realPath(from), to);
      }
    });
    return keys;
  }

  private async readTools(root: Root): Promise<void> {
    const command = commandOf(root.ecosystem, 'versions');
    if (!command || this.failures.get(root.source)) return;
    const cwd = path.join(this.checkoutOf(root.source).top, root.dir);
    const call = {
      cwd,
      log: path.join(this.logsDir, `versions-${digest(root.id)}.log`),
      seconds: LIMITS.manifestSeconds,
    };
    // A tool that is missing is met again by the step that needs it.
    const printed = await this.steps.run('versions', command, call).catch(() => '');
    this.tools.set(root, printed.split('\n').map(oneLine).filter(Boolean).slice(0, TOOLS_NAMED));
  }

  private async keysOf(source: Source): Promise<Keys> {
    const { knowledge, plan } = this.setup;
    const { env, workspace } = knowledge;
    const { files, idOf } = await treeOf(env, source);
    const roots = this.rootsIn(source).map((root) => [
      ...[
        root.id,
        fingerprintOf(root.ecosystem),
        this.tools.get(root),
        [...root.links].map(([name, { id }]) => [name, id]),
      ],
      files.filter(root.ecosystem.isSetting).map((file) => [file, idOf(file)]),
    ]);
    const carried = this.carried.map((file) => [file, blobIdOf(path.resolve(workspace.root, file))]);
    // A link holds the upstream as it was, so a change of that is a change here.
    const used = new Set([
      source,
      ...plan.sources.filter(({ registeredTop }) => isInside(source.registeredTop, registeredTop)),
    ]);
    for (const each of used)
      for (const root of this.rootsIn(each)) for (const upstream of root.links.values()) used.add(upstream.root.source);
    const work = [...used].map((each) => [
      ...[each.revision?.commit ?? Math.random(), each.revision?.into],
      each.uncommitted.map((file) => [file, isFile(path.join(each.top, file)) && blobIdOf(path.join(each.top, file))]),
      [...plan.upstreams.values()].flatMap(({ id, root, isLinked }) => (root.source === each ? [[id, isLinked]] : [])),
      each.units.flatMap(({ name }) => (plan.units.has(name) && workspace.declared.repos[name]?.prepare) || []),
    ]);
    const install = digest(JSON.stringify([roots, carried]));
    return { install, steps: digest(JSON.stringify([install, work])) };
  }

  private layoutFailureOf(unit: string): StageFailure | null {
    const source = this.setup.plan.sourceOf(unit);
    return (source && this.failures.get(source)) ?? null;
  }

  private rootsOf(units: readonly string[]): Root[] {
    return unique(units.flatMap((unit) => this.setup.plan.units.get(unit)?.roots ?? []));
  }

  private rootsIn(source: Source): Root[] {
    return [...this.setup.plan.roots].filter((root) => root.source === source).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  private checkoutOf(source: Source): StagedCheckout {
    const checkout = this.checkouts.get(source);
    if (!checkout) throw new Error(`${source.top} is not on the stage.`);
    return checkout;
  }

  /** One that lies in another comes after it. */
  private async inEachCheckout(work: (checkout: StagedCheckout, source: Source) => unknown): Promise<void> {
    const all = [...this.checkouts];
    const isNested = ([, { top }]: (typeof all)[number]): boolean =>
      all.some(([, other]) => other.top !== top && isInside(other.top, top));
    const run = ([source, checkout]: (typeof all)[number]): Promise<void> =>
      this.attempt([source], async () => this.failures.get(source) ?? work(checkout, source));
    await pMap(
      all.filter((each) => !isNested(each)),
      run,
      { concurrency: GIT_PROCESSES },
    );
    for (const each of all.filter(isNested)) await run(each);
  }

  private forAll(work: () => Promise<void>): Promise<void> {
    return this.attempt(this.setup.plan.sources, work);
  }

  private async attempt(sources: readonly Source[], work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      const { message } = problemOf(error);
      const reason = `the stage could not be laid out: ${message.replace(/\.$/, '')}`;
      const next = `Check the room and the permissions of ${this.setup.dir}, and that the checkout and its submodules are fetched.`;
      for (const source of sources) this.failures.set(source, this.failures.get(source) ?? { reason, next, log: null });
    }
  }
}
