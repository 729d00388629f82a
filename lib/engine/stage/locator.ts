import path from 'node:path';
import type { Source } from '@/lib/engine/change/sources';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { type UnitCheckout, type UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { ancestorsOf, isDirectory, isInside, realPath } from '@/lib/system/files';

/** Finds units on a stage. They keep their places relative to one another and to the root. */
export class StageLocator extends UnitLocator {
  override readonly isStage = true;
  private readonly outerDir: string;
  private readonly outsideGit: ReadonlySet<string>;
  private readonly tops: ReadonlySet<string | undefined>;
  /** In a checkout that has units, which goes to the stage as a commit. */
  private readonly isRootInGit: boolean;

  constructor(
    workspace: Workspace,
    private readonly real: UnitLocator,
    /** The folder that holds the whole layout. */
    readonly tree: string,
    sources: readonly Source[],
  ) {
    super(workspace, real.chosen);
    const root = realPath(workspace.root);
    const tops = real.all().flatMap(({ checkout, dir }) => checkout?.registeredTop ?? dir ?? []);
    const common = ancestorsOf(root).find((dir) => tops.every((top) => isInside(dir, top))) ?? root;
    // One level more, since some tools name a project after its folder.
    this.outerDir = path.dirname(common);
    this.tops = new Set(sources.map(({ registeredTop }) => registeredTop));
    this.isRootInGit = tops.some((top) => isInside(top, root));
    this.outsideGit = new Set(
      sources.flatMap(({ revision, units }) => (revision ? [] : units.map(({ name }) => name))),
    );
  }

  /** Where a folder that the descriptor names is on the stage. */
  staged(registered: string): string {
    return path.join(this.tree, path.relative(this.outerDir, registered));
  }

  override get root(): string {
    return this.staged(realPath(this.workspace.root));
  }

  /** Not kept, since a unit is present only once it has been laid out. */
  override of(name: string): UnitLocation {
    const location = this.real.of(name);
    const { checkout, prefix, dir: realDir } = location;
    if (realDir === null || !(location.present || checkout)) return location;
    const dir = this.staged(checkout ? path.join(checkout.registeredTop, prefix) : realDir);
    const present = isDirectory(dir);
    if (!checkout || this.outsideGit.has(name)) return { name, dir, present, checkout: null, prefix: '' };
    return { name, dir, present, checkout: this.stagedCheckout(checkout), prefix };
  }

  /** A pack that is not laid out, such as one that lies apart from the workspace, stays where it is. */
  override packDir(dir: string): string {
    const { root, stateDir } = this.workspace;
    const [real, inUse] = [realPath(dir), this.real.packDir(dir)];
    // Commands are planned before anything is laid out, so this cannot ask the disk.
    const isCopied = isInside(realPath(root), real) && !this.isRootInGit && realPath(inUse) === real;
    const isStaged = this.tops.has(findCheckout(real)?.top) || isCopied;
    return isStaged && !isInside(realPath(stateDir), real) ? this.staged(real) : inUse;
  }

  private stagedCheckout({ registeredTop }: UnitCheckout): UnitCheckout {
    const top = this.staged(registeredTop);
    return { top, gitDir: path.join(top, '.git'), commonDir: path.join(top, '.git'), mainTop: null, registeredTop };
  }
}
