import path from 'node:path';
import type { Source } from '@/lib/engine/change/sources';
import {
  type BuildRequest,
  proveAnswerSchema,
  type RootRequest,
  type StepAnswer,
  stepAnswerSchema,
} from '@/lib/engine/ecosystems/protocol';
import type { Steps } from '@/lib/engine/ecosystems/steps';
import type { StepName } from '@/lib/engine/packs/ecosystems';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { digest } from '@/lib/system/names';
import { problemOf } from '@/lib/system/problems';
import { listOf, unique } from '@/lib/system/words';
import type { StagedCheckout } from './checkout';
import type { Root, StagePlan, Upstream } from './plan';

/** Why a unit's code cannot run on the stage. */
export interface StageFailure {
  reason: string;
  next: string;
  log: string | null;
}

type Outcome = Promise<StageFailure | null>;

interface Setting {
  workspace: Workspace;
  plan: StagePlan;
  steps: Steps;
  logsDir: string;
  checkoutOf(source: Source): StagedCheckout;
  /** Why a checkout could not be laid out. */
  failureOf(source: Source): StageFailure | null;
  note(text: string): void;
}

const NEXT = "Read the check's log, and mend the cause.";

/** Installs, builds and links, each thing once and after all that it needs. */
export class Preparation {
  /** The checkouts in which a step has failed, and those in which a link did, which may have left the install broken. */
  private readonly unfinished = new Set<Source>();
  private readonly halfLinked = new Set<Source>();
  private readonly done = new Map<string, StageFailure | null>();

  constructor(private readonly setting: Setting) {}

  ofUnit(unit: string): Outcome {
    const plan = this.setting.plan.units.get(unit);
    if (!plan) return Promise.resolve(null);
    return this.once(`unit ${unit}`, plan.source, [
      async () => plan.obstacle && { ...plan.obstacle, log: null },
      ...plan.roots.map((root) => () => this.install(root)),
      () => this.ownCommand(unit),
      ...plan.roots.map((root) => () => this.link(root)),
      ...plan.siblings.map((upstream) => () => this.build(upstream)),
    ]);
  }

  /** How much of a checkout a later run may keep. A failure elsewhere may have left some of its steps out. */
  soundPartOf(source: Source): StagedCheckout['kept'] {
    const { roots, upstreams } = this.setting.plan;
    const isDone = (key: string): boolean => this.done.get(key) === null;
    const own = [...roots].filter((root) => root.source === source);
    if (this.halfLinked.has(source) || !own.every(({ id }) => isDone(`install ${id}`))) return 'nothing';
    const isBuilt = [...upstreams.values()].every(({ id, root }) => root.source !== source || isDone(`build ${id}`));
    return isBuilt && !this.unfinished.has(source) ? 'all' : 'install';
  }

  /** What the steps of these roots have set. The first root's PATH comes first. */
  varsOf(roots: readonly Root[]): Record<string, string> {
    const answers = roots.flatMap((root) => this.answersOf(root).toReversed());
    const dirs = unique(answers.flatMap((answer) => answer.path));
    const PATH = [...dirs, this.setting.workspace.env.vars.PATH ?? ''].join(':');
    return Object.assign(dirs.length > 0 ? { PATH } : {}, ...answers.toReversed().map(({ vars }) => vars));
  }

  /** The manifests and settings that links have edited, from the checkout's top. Any other file is still watched. */
  editedIn(source: Source): string[] {
    const { top } = this.setting.checkoutOf(source);
    const roots = [...this.setting.plan.roots].filter((root) => root.source === source);
    return unique(
      roots.flatMap((root) =>
        this.answersOf(root)
          .flatMap(({ edited }) => edited.map((file) => path.relative(top, path.resolve(top, root.dir, file))))
          .filter((file) => !file.startsWith('..') && root.ecosystem.isSetting(file)),
      ),
    );
  }

  /** What shows, for each link of a root, that it holds under these variables. */
  async prove(root: Root, vars: Record<string, string>, log: string): Promise<Record<string, string>> {
    const call = { cwd: this.dirOf(root), log, vars };
    const { proofs } = await this.setting.steps.ask(
      root.ecosystem,
      'prove',
      this.requestFor(root),
      proveAnswerSchema,
      call,
    );
    const unproved = [...root.links.keys()].filter((name) => !Object.hasOwn(proofs, name));
    if (unproved.length === 0) return proofs;
    throw new DeckError('unavailable', `${root.ecosystem.id}'s prove gave no proof for ${listOf(unproved)}`, '');
  }

  private install(root: Root): Outcome {
    const { kept } = this.setting.checkoutOf(root.source);
    return this.once(`install ${root.id}`, root.source, [
      () =>
        this.attempt(root.id, root.source, `${nameOf(root)} could not be prepared`, async (log) => {
          this.forgetAnswers(root, kept === 'nothing' ? ['prepare', 'refresh', 'link'] : ['refresh', 'link']);
          if (kept === 'nothing' && root.ecosystem.steps.prepare) this.setting.note(`Installing for ${nameOf(root)}.`);
          await this.ask(root, kept === 'nothing' ? 'prepare' : 'refresh', log);
        }),
    ]);
  }

  private ownCommand(unit: string): Outcome {
    const { workspace, plan, steps, checkoutOf } = this.setting;
    const [command, unitPlan] = [workspace.declared.repos[unit]?.prepare, plan.units.get(unit)];
    if (!command?.trim() || !unitPlan) return Promise.resolve(null);
    const { source, roots } = unitPlan;
    const cwd = path.join(checkoutOf(source).top, source.units.find(({ name }) => name === unit)?.prefix ?? '');
    return this.once(`prepare ${unit}`, source, [
      ...roots.map((root) => () => this.install(root)),
      () =>
        this.attempt(unit, source, `${unit} could not be prepared`, (log) =>
          steps.run('its prepare', command, { cwd, log, vars: this.varsOf(roots) }),
        ),
    ]);
  }

  private link(root: Root): Outcome {
    const what = `${nameOf(root)} could not be linked to ${listOf([...root.links.keys()])}`;
    const linkAndProve = async (log: string): Promise<void> => {
      const wasSound = !this.halfLinked.has(root.source);
      this.halfLinked.add(root.source);
      await this.ask(root, 'link', log);
      await this.prove(root, this.varsOf([root]), log);
      if (wasSound) this.halfLinked.delete(root.source);
    };
    return this.once(`link ${root.id}`, root.source, [
      () => this.install(root),
      // A unit's own command may install again, which would undo a link.
      ...[...root.units].map((unit) => () => this.ownCommand(unit)),
      ...[...root.links.values()].map((upstream) => () => this.build(upstream)),
      async () => (root.links.size > 0 ? this.attempt(root.id, root.source, what, linkAndProve) : null),
    ]);
  }

  private build(upstream: Upstream): Outcome {
    const { root, pkg, id, isLinked, after } = upstream;
    const checkout = this.setting.checkoutOf(root.source);
    const run = (log: string): Promise<unknown> => {
      const dir = path.join(checkout.top, pkg.dir);
      const request: BuildRequest = {
        ...{ name: pkg.name, dir, version: pkg.version, root: this.dirOf(root) },
        ...{ store: checkout.folder('store', root.id), out: isLinked ? checkout.folder('out', id) : null },
      };
      const call = { cwd: dir, log, vars: this.varsOf([root]) };
      return checkout.undoingEdits(() =>
        this.setting.steps.ask(root.ecosystem, 'build', request, stepAnswerSchema, call),
      );
    };
    const steps = [
      () => this.link(root),
      ...after.map((other) => () => this.build(other)),
      () => this.attempt(id, root.source, `${pkg.name ?? pkg.dir} could not be built for its consumers`, run),
    ];
    return this.once(`build ${id}`, root.source, root.ecosystem.steps.build ? steps : []);
  }

  /** Stops at the first failure. What is under way counts as done, so that a circle of dependencies ends. */
  private async once(key: string, source: Source, steps: readonly (() => Outcome)[]): Outcome {
    if (this.done.has(key)) return this.done.get(key) ?? null;
    this.done.set(key, null);
    let failure = this.setting.failureOf(source);
    for (const step of steps) failure ??= await step();
    this.done.set(key, failure);
    if (failure) this.unfinished.add(source);
    return failure;
  }

  /** Does nothing in a checkout that has kept all of its last run. */
  private async attempt(id: string, source: Source, what: string, work: (log: string) => Promise<unknown>): Outcome {
    if (this.setting.checkoutOf(source).kept === 'all') return null;
    const log = path.join(this.setting.logsDir, `${digest(id)}.log`);
    try {
      await work(log);
      return null;
    } catch (error) {
      const { message, next } = problemOf(error);
      return { reason: `${what}, because ${message}`, next: next || NEXT, log };
    }
  }

  private async ask(root: Root, step: StepName, log: string): Promise<void> {
    const call = { cwd: this.dirOf(root), log, vars: this.varsOf([root]) };
    const answer = await this.setting.steps.ask(root.ecosystem, step, this.requestFor(root), stepAnswerSchema, call);
    this.setting.checkoutOf(root.source).answers[`${step} ${root.id}`] = answer;
  }

  private answersOf({ id, source }: Root): StepAnswer[] {
    const { answers } = this.setting.checkoutOf(source);
    return ['prepare', 'refresh', 'link'].flatMap((step) => answers[`${step} ${id}`] ?? []);
  }

  private forgetAnswers({ id, source }: Root, steps: readonly StepName[]): void {
    for (const step of steps) delete this.setting.checkoutOf(source).answers[`${step} ${id}`];
  }

  private dirOf({ source, dir }: Root): string {
    return path.join(this.setting.checkoutOf(source).top, dir);
  }

  private requestFor(root: Root): RootRequest {
    const { checkoutOf } = this.setting;
    const own = checkoutOf(root.source);
    return {
      packages: root.packages.map(({ name, dir, version }) => ({ name, dir: path.join(own.top, dir), version })),
      links: [...root.links].map(([name, { id, root: other, pkg, series }]) => ({
        ...{ name, dir: path.join(checkoutOf(other.source).top, pkg.dir), version: pkg.version },
        ...{ root: this.dirOf(other), series, out: checkoutOf(other.source).folder('out', id) },
      })),
      store: own.folder('store', root.id),
    };
  }
}

const nameOf = ({ units }: Root): string => listOf([...units], 3);
