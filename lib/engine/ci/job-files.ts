import { appendFileSync, cpSync, mkdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import { Knowledge } from '@/lib/engine/knowledge';
import { StageLocator } from '@/lib/engine/stage/locator';
import { literalPattern } from '@/lib/engine/stage/repository';
import { stagesDir } from '@/lib/engine/stage/slots';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import type { Environment, Variables } from '@/lib/system/environment';
import { readText, realPath, writeText } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { unique } from '@/lib/system/words';
import { editYamlFile } from '@/lib/system/yaml-edit';

const matching = (dir: string, glob: string): string[] =>
  globSync(glob, {
    cwd: dir,
    dot: true,
    ignore: ['**/.git/**', ...(glob.includes('node_modules') ? [] : ['**/node_modules/**'])],
  });

function copyFiles(files: readonly string[], from: string, to: string): void {
  for (const file of files) cpSync(path.join(from, file), path.join(to, file), { dereference: true });
}

/** The files that go between a job's checkout, where its other steps work, and the stage. None of them is tracked. */
export class JobFiles {
  private globs: readonly string[] = [];
  private carried: string[] = [];
  /** The job's repository on the stage, once its gates have run. */
  private staged: string | undefined;

  constructor(
    private readonly top: string,
    /** The checkout that the stage is made from: the job's own, or a clone of it. */
    private readonly ownDir: string,
    private readonly vars: Variables,
  ) {}

  /** Makes these files ignored ones of the job's repository. Returns the globs that match none. */
  async takeIn(globs: readonly string[]): Promise<string[]> {
    if (globs.length === 0) return [];
    const { top, ownDir } = this;
    const tracked = await this.trackedIn(top, ownDir);
    const found = globs.map((glob) => matching(top, glob).filter((file) => !tracked.has(file)));
    this.globs = globs.filter((_, index) => found[index]?.length);
    this.carried = unique(found.flat());
    if (ownDir !== top) copyFiles(this.carried, top, ownDir);
    const isNew = new Set(await this.list(ownDir, '--others', '--exclude-standard'));
    const patterns = this.carried.filter((file) => isNew.has(file)).map(literalPattern);
    const info = path.join(findCheckout(ownDir)?.commonDir ?? path.join(ownDir, '.git'), 'info');
    mkdirSync(info, { recursive: true });
    if (patterns.length > 0) appendFileSync(path.join(info, 'exclude'), `\n${patterns.join('\n')}\n`);
    return globs.filter((glob) => !this.globs.includes(glob));
  }

  /** The machine file names the carried files only while `run` lasts, and no stage that is kept or cached has them after. */
  async whileOnStage<T>(env: Environment, run: () => Promise<T>): Promise<T> {
    const [{ workspace }, started] = [new Knowledge(env), Date.now()];
    const { file } = workspace.machine;
    const before = readText(file);
    const folder = escapePath(path.relative(realPath(workspace.root), this.ownDir));
    const carry = [...workspace.stage.carry, ...this.globs.map((glob) => path.join(folder, glob))];
    if (this.globs.length > 0) await editYamlFile(file, () => [{ set: ['carry'], value: carry }]);
    try {
      return await run();
    } finally {
      if (this.globs.length > 0) await (before === null ? rmSync(file, { force: true }) : writeText(file, before));
      const copies = stagedCopies(workspace, this.ownDir, started);
      for (const dir of copies) for (const each of this.carried) rmSync(path.join(dir, each), { force: true });
      this.staged = copies[0];
    }
  }

  /** Copies what the gates wrote to the job's checkout, and returns those files. */
  async bringBack(globs: readonly string[]): Promise<string[]> {
    const { staged, top, ownDir } = this;
    if (!staged) return [];
    const tracked = await this.trackedIn(top, ownDir);
    const files = unique(globs.flatMap((glob) => matching(staged, glob))).filter((file) => !tracked.has(file));
    copyFiles(files, staged, top);
    return files;
  }

  /** What earlier steps left in the job's checkout, and the stage did not get. */
  async leftBehind(): Promise<string[]> {
    const flags = this.top === this.ownDir ? ['--ignored', '--exclude-standard'] : [];
    const isCarried = (entry: string): boolean =>
      this.carried.some((file) => file === entry || (entry.endsWith('/') && file.startsWith(entry)));
    const entries = await this.list(this.top, '--others', '--directory', ...flags);
    return entries.filter((entry) => !entry.startsWith('.deck/') && !isCarried(entry));
  }

  private async trackedIn(...dirs: string[]): Promise<Set<string>> {
    return new Set((await Promise.all(unique(dirs).map((dir) => this.list(dir)))).flat());
  }

  private async list(dir: string, ...flags: string[]): Promise<string[]> {
    return splitRecords(await git(['ls-files', '-z', ...flags], { cwd: dir, vars: this.vars }));
  }
}

/** Where a checkout has been laid out since then. The first has the run's results, and a second the check as pinned. */
function stagedCopies(workspace: Workspace, checkout: string, since: number): string[] {
  const options = { cwd: stagesDir(workspace), onlyDirectories: true, expandDirectories: false, absolute: true };
  const laidOutAt = (dir: string): number =>
    statSync(path.join(dir, '.git', 'config'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return globSync('*/*/tree', options)
    .map((tree) => new StageLocator(workspace, new UnitLocator(workspace), tree, []).staged(checkout))
    .filter((dir) => laidOutAt(dir) >= since)
    .sort((a, b) => laidOutAt(a) - laidOutAt(b));
}
