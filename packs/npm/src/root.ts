import path from 'node:path';
import type { LinkRequest, RootRequest } from '@/lib/engine/ecosystems/protocol';
import { askTool, runTool } from '@/packs/support/script';
import { type ManagerId, managerOf, programOf } from './manager';
import { type Manifest, manifestIn } from './manifest';
import { Settings } from './settings';

/** For the steps and the gates alike. */
const USUAL_VARS = {
  npm_config_update_notifier: 'false',
  // pnpm would install again before a script, or keep the packages in a folder that all of a person's projects share.
  pnpm_config_verify_deps_before_run: 'false',
  pnpm_config_enable_global_virtual_store: 'false',
  YARN_ENABLE_TELEMETRY: '0',
  // The stage needs no git hooks.
  HUSKY: '0',
  SKIP_INSTALL_SIMPLE_GIT_HOOKS: '1',
};

/** These caches know a dependency by its version in the lockfile, which a link leaves as it is. */
const LINKED_VARS = { TURBO_FORCE: 'true', TURBO_REMOTE_CACHE_READ_ONLY: 'true', NX_SKIP_NX_CACHE: 'true' };

/** A folder on the stage in which one package manager installs. */
export class Root {
  readonly program: string;
  readonly settings: Settings;
  /** Its own packages by folder, itself first. */
  readonly packages: Map<string, Manifest>;
  readonly links: readonly LinkRequest[];
  readonly vars: Record<string, string>;

  private constructor(
    readonly dir: string,
    readonly manager: ManagerId,
    readonly request: RootRequest,
  ) {
    this.program = programOf(manager);
    this.links = request.links;
    this.packages = new Map([dir, ...request.packages.map((each) => each.dir)].map((each) => [each, manifestIn(each)]));
    this.settings = new Settings(dir, manager, this.packages.get(dir) ?? manifestIn(dir));
    this.vars = { ...USUAL_VARS, ...(this.links.length > 0 && LINKED_VARS) };
    // Plug'n'Play reads packages from archives that all projects share, so there is no copy to replace.
    if (manager === 'berry' && this.links.length > 0 && this.settings.get('nodeLinker') !== 'pnpm')
      this.vars.YARN_NODE_LINKER = 'node-modules';
  }

  static async open(request: RootRequest, dir = process.cwd()): Promise<Root> {
    return new Root(dir, await managerOf(dir), request);
  }

  run(args: readonly string[], cwd = this.dir, vars: Record<string, string> = {}): void {
    runTool(this.program, args, { cwd, vars: { ...this.vars, ...vars } });
  }

  ask(args: readonly string[]): string {
    return askTool(this.program, args, { cwd: this.dir, vars: this.vars }).trim();
  }

  inStore(...names: string[]): string {
    return path.join(this.request.store, ...names);
  }

  /** Whether a real path lies in one of its `node_modules`. Nothing else may be replaced. */
  hasInstalled(dir: string): boolean {
    const parts = path.relative(this.dir, dir).split('/');
    return parts[0] !== '..' && parts.includes('node_modules') && !this.packages.has(dir);
  }
}
