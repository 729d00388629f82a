import { readdirSync } from 'node:fs';
import path from 'node:path';
import { splitPaths, type Variables } from '@/lib/system/environment';
import { ancestorsOf, exists, isDirectory, isFile, realPath } from '@/lib/system/files';
import { type Checkout, findCheckout } from './find-checkout';
import type { Workspace } from './workspace';

/** Where a unit's files are on this machine. */
export interface UnitLocation {
  name: string;
  dir: string | null;
  present: boolean;
  /** Null when it is outside git, or absent and in no sparse checkout. */
  checkout: UnitCheckout | null;
  /** Its path below the checkout's top; empty when it is the whole checkout. */
  prefix: string;
}

export interface UnitCheckout extends Checkout {
  /** The top that the descriptor names. It differs from `top` inside a linked worktree. */
  registeredTop: string;
}

/** Tells a gate's own calls of deck which working copies its run uses. */
export const RUN_CHECKOUTS = 'DECK_RUN_CHECKOUTS';

/** The same for the stage that its run uses. */
export const RUN_STAGE = 'DECK_RUN_STAGE';

/** Finds units on disk. Inside a linked worktree of a registered checkout, that worktree stands in for it. */
export class UnitLocator {
  readonly isStage: boolean = false;
  private readonly rootInUse: string;
  private readonly worktrees: Checkout[];
  private readonly locations = new Map<string, UnitLocation>();
  private readonly above = new Map<string, Checkout | null>();

  /** `chosen` are the working copies that hold a task's work. They outrank the one at hand. */
  constructor(
    protected readonly workspace: Workspace,
    readonly chosen: readonly string[] = splitPaths(workspace.env.vars[RUN_CHECKOUTS]),
  ) {
    const here = findCheckout(workspace.env.cwd);
    const given = chosen.filter((dir) => exists(path.join(dir, '.git'))).flatMap((dir) => findCheckout(dir) ?? []);
    this.worktrees = [...given, ...(here?.mainTop ? [here] : [])];
    this.rootInUse = this.locate(workspace.root).dir;
  }

  /** The root, or its counterpart in the worktree. */
  get root(): string {
    return this.rootInUse;
  }

  /** Where a run finds a pack's scripts. */
  packDir(dir: string): string {
    return this.chosen.length > 0 ? this.locate(dir).dir : dir;
  }

  get vars(): Variables {
    return this.workspace.env.vars;
  }

  of(name: string): UnitLocation {
    const location = this.locations.get(name) ?? this.find(name);
    this.locations.set(name, location);
    return location;
  }

  all(): UnitLocation[] {
    return [...this.workspace.repos.keys()].map((name) => this.of(name));
  }

  /** The deepest unit that holds a folder. */
  holding(dir: string): string | null {
    const real = realPath(dir);
    const isPlain = this.worktrees.length === 0 && !this.workspace.hosted && !this.isStage;
    const units = new Map<string | null, string>();
    // Without a worktree, a unit's folder is known without a look at its checkout.
    for (const { name, dir } of [...this.workspace.repos.values()].reverse())
      units.set(isPlain && dir !== null ? realPath(dir) : this.of(name).dir, name);
    return ancestorsOf(real).flatMap((above) => units.get(above) ?? [])[0] ?? null;
  }

  private find(name: string): UnitLocation {
    const registered = this.workspace.repos.get(name)?.dir ?? null;
    if (registered === null) return { name, dir: null, present: false, checkout: null, prefix: '' };
    // A team server knows repositories from reports alone, even if its collection has a folder of the same name.
    if (this.workspace.hosted) return { name, dir: registered, present: false, checkout: null, prefix: '' };
    const { dir, checkout } = this.locate(registered);
    // An empty folder is what a submodule leaves until it is fetched.
    const present = isDirectory(dir) && readdirSync(dir).length > 0;
    // What a sparse checkout leaves off the disk is still in its commits.
    const isKnown = checkout && (present || isFile(path.join(checkout.gitDir, 'info', 'sparse-checkout')));
    if (!isKnown) return { name, dir, present, checkout: null, prefix: '' };
    return { name, dir, present, checkout, prefix: path.relative(checkout.top, dir) };
  }

  /** The units of a monorepo share the search above their own folders. */
  private checkoutAt(real: string): Checkout | null {
    if (exists(path.join(real, '.git'))) return findCheckout(real);
    const parent = path.dirname(real);
    if (!this.above.has(parent)) this.above.set(parent, findCheckout(parent));
    return this.above.get(parent) ?? null;
  }

  /** Where a registered folder is in the working copies that are used. */
  locate(registered: string): { dir: string; checkout: UnitCheckout | null } {
    const real = realPath(registered);
    const home = this.checkoutAt(real);
    if (!home) return { dir: real, checkout: null };
    const used = this.worktrees.find(({ commonDir }) => commonDir === home.commonDir) ?? home;
    return { dir: path.join(used.top, path.relative(home.top, real)), checkout: { ...used, registeredTop: home.top } };
  }
}

/** The linked worktree that stands in for a unit's registered checkout, if one does. */
export function worktreeOf({ checkout }: UnitLocation): string | null {
  return checkout && checkout.top !== checkout.registeredTop ? checkout.top : null;
}

/** The checkouts that hold the given units, each once. */
export function checkoutsOf(locations: readonly UnitLocation[]): UnitCheckout[] {
  return [
    ...new Map(locations.flatMap(({ checkout }) => (checkout ? [[checkout.top, checkout] as const] : []))).values(),
  ];
}
