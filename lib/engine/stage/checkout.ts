import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { History } from '@/lib/engine/change/history';
import { type Source, treeOf } from '@/lib/engine/change/sources';
import { type StepAnswer, stepAnswerSchema } from '@/lib/engine/ecosystems/protocol';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Environment } from '@/lib/system/environment';
import { exists, isFile, isInside, readJson } from '@/lib/system/files';
import { digest } from '@/lib/system/names';
import { collectProblem } from '@/lib/system/problems';
import { mirror } from './files';
import { literalPattern, StagedRepository } from './repository';
import { removeFolder } from './slots';

/** Digests of what an install, and of what all the steps together, were made from. */
export interface Keys {
  install: string;
  steps: string;
}

/** What the last run's steps left. It is removed before any step runs, so a kill leaves nothing to be trusted. */
const stateSchema = z.object({
  install: z.string(),
  steps: z.string(),
  /** By root or package, and step. */
  answers: z.record(z.string(), stepAnswerSchema),
  /** Untracked paths, and edited manifests. */
  made: z.array(z.string()),
  edited: z.array(z.string()),
});
type State = z.output<typeof stateSchema>;

/** One checkout on the stage, and how much of the last run it keeps. */
export class StagedCheckout {
  kept: 'nothing' | 'install' | 'all' = 'nothing';
  answers: Record<string, StepAnswer> = {};
  private readonly repository: StagedRepository | null;
  private readonly stateFile: string;
  /** What the steps keep outside the checkout. */
  private readonly dataDir: string;
  private state: State | undefined;
  private submodules: StagedCheckout[] = [];
  private hidden: string[] = [];

  constructor(
    private readonly env: Environment,
    readonly source: Source,
    readonly top: string,
    layoutDir: string,
    /** The tops of all checkouts of this run. */
    private readonly others: readonly string[],
  ) {
    this.repository = source.revision && new StagedRepository(top, source.revision, env.vars);
    this.stateFile = path.join(top, '.git', 'deck-stage.json');
    this.dataDir = path.join(layoutDir, 'data', digest(top).slice(0, 12));
  }

  /** A folder outside the checkout. A `store` lasts as long as the install, and an `out` as long as the content. */
  folder(kind: 'store' | 'out', id: string): string {
    const dir = path.join(this.dataDir, kind, digest(id).slice(0, 12));
    mkdirSync(dir, { recursive: true });
    return dir;
  }

  /** The first half of laying it out: the committed files. */
  async checkOut(): Promise<void> {
    const { env, source, top, repository } = this;
    this.state = stateSchema.safeParse(collectProblem([], () => readJson(this.stateFile))).data;
    this.forget();
    const tree = await treeOf(env, source);
    if (!repository) {
      await removeFolder(top);
      for (const file of tree.files) await mirror(path.join(source.top, file), path.join(top, file));
      return;
    }
    await repository.checkOut();
    const inner = [...tree.submodules].filter(([dir]) => !this.others.includes(path.join(top, dir)));
    this.submodules = (await Promise.all(inner.map(([dir, commit]) => this.submodule(dir, commit)))).flat();
    for (const submodule of this.submodules) await submodule.checkOut();
  }

  /** The second half: removes what earlier runs left, as far as it may be outdated, and adds what is uncommitted. */
  async clean(keys: Keys, keep: readonly string[]): Promise<void> {
    const { state, source, top } = this;
    const hasInstall = state?.install === keys.install && exists(this.dataDir);
    this.kept = !hasInstall ? 'nothing' : state.steps === keys.steps ? 'all' : 'install';
    this.answers = (hasInstall && state.answers) || {};
    const made = this.kept === 'all' ? (state?.made ?? []).map(literalPattern) : [];
    const nested = this.others.filter((other) => other !== top && isInside(top, other));
    const spared = [
      ...(hasInstall ? keep : []),
      ...made,
      ...nested.map((dir) => literalPattern(path.relative(top, dir))),
    ];
    await this.repository?.clean(spared);
    this.hidden = [...keep];
    this.repository?.hide([...keep, ...made]);
    if (this.kept !== 'all') {
      await removeFolder(hasInstall ? path.join(this.dataDir, 'out') : this.dataDir);
      for (const submodule of this.submodules) await submodule.clean({ install: '', steps: '' }, []);
    }
    mkdirSync(this.dataDir, { recursive: true });
    for (const file of source.uncommitted) {
      const [from, to] = [path.join(source.top, file), path.join(top, file)];
      if (!exists(path.join(to, '.git'))) await mirror(from, to);
    }
  }

  /** Puts back the edits of manifests that the kept links rest on. */
  restoreEdits(): void {
    for (const file of this.kept === 'all' ? (this.state?.edited ?? []) : [])
      cpSync(path.join(this.dataDir, 'out', 'edited', file), path.join(this.top, file));
  }

  /** After the steps: takes what they made out of the content, and notes it for the next run if all went well. */
  async finish(keys: Keys | null, edited: readonly string[]): Promise<void> {
    const { repository, source, state, answers } = this;
    if (!repository) return;
    const isOwn = (made: string): boolean =>
      !source.uncommitted.some((file) => file === made || (made.endsWith('/') && file.startsWith(made)));
    const made = this.kept === 'all' && state ? state.made : (await repository.untracked()).filter(isOwn);
    repository.hide([...this.hidden, ...made.map(literalPattern)]);
    const modified = this.kept === 'all' && edited.length === 0 ? [] : await repository.modified();
    await repository.hideEdits(modified.filter((file) => edited.includes(file)));
    // An edit of any other tracked file makes the results stale, and has to do so again in the next run.
    if (!keys || modified.some((file) => !edited.includes(file) && !source.uncommitted.includes(file))) return;
    const saved = edited.filter((file) => isFile(path.join(this.top, file)));
    for (const file of saved) cpSync(path.join(this.top, file), path.join(this.dataDir, 'out', 'edited', file));
    writeFileSync(this.stateFile, JSON.stringify({ ...keys, answers, made, edited: saved } satisfies State));
  }

  /** Packing may stamp a version into a tracked file. That belongs in the package, and not in the checkout. */
  async undoingEdits(work: () => Promise<unknown>): Promise<void> {
    const { repository } = this;
    const before = (await repository?.modified()) ?? [];
    await work();
    await repository?.restore((await repository.modified()).filter((file) => !before.includes(file)));
  }

  /** The next run installs afresh. */
  forget(): void {
    rmSync(this.stateFile, { force: true });
  }

  /** None for one that was never fetched. */
  private async submodule(dir: string, pinned: string): Promise<StagedCheckout[]> {
    const { env, source } = this;
    const top = path.join(source.top, dir);
    const checkout = exists(path.join(top, '.git')) ? findCheckout(top) : null;
    if (!checkout) return [];
    const history = new History(checkout, env.vars);
    const commit = (source.uncommitted.includes(dir) && (await history.resolve('HEAD'))) || pinned;
    const revision = { history, commit, into: null, branch: null };
    const inner = { top, registeredTop: top, units: [], revision, uncommitted: [], onBase: null, before: null };
    return [new StagedCheckout(env, inner, path.join(this.top, dir), this.dataDir, this.others)];
  }
}
