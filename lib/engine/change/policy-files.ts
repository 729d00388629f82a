import path from 'node:path';
import { SCRIPT_NAME } from '@/lib/engine/packs/scripts';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isShipped } from '@/lib/system/package';

/** A folder with files that decide or define checks. */
export interface PolicyFolder {
  /** The same on every machine that has the workspace. */
  key: string;
  dir: string;
  /** Whether a file, by its path in the folder, is policy. */
  holds(file: string): boolean;
  /** Whether it is a script in which deck looks for the other files that it uses. */
  isSearched(file: string): boolean;
  /** A file's name in a report, and the way back. */
  keyOf(file: string): string;
  fileOf(key: string): string;
}

const DECKS_CONFIG =
  /(?:^|\/)(?:config\/(?:gates|toggles|profiles|detect|ecosystems|patterns)|workspace|choices|scope)\.yaml$/;
const FOR_AGENTS =
  /^(?:rules|skills|agents|commands|hooks|templates|consultations|\.claude-plugin)\/|^config\/(?:mount|pricing|executors)\.yaml$/;
const LEFT_BY_TOOLS =
  /(?:^|\/)(?:\.git|\.schemas|node_modules|__pycache__|\.venv|\.DS_Store|\.mcp\.json)(?:\/|$)|\.(?:md|pyc|swp)$|~$/;

/** deck reads it, so another version of it needs its text. Of most other files, the id will do. */
export const isReadAsText = (file: string): boolean => DECKS_CONFIG.test(file);

/** Whether a file, by its path in a pack, is one that the pack's scripts may use. */
export const isHelper = (file: string): boolean =>
  !DECKS_CONFIG.test(file) && !FOR_AGENTS.test(file) && !LEFT_BY_TOOLS.test(file);

const isScript = (file: string): boolean => SCRIPT_NAME.test(file) || path.extname(file) === '';
const isInPacks = (file: string): boolean => /^_(?:workspaces|repos)\//.test(file);

export function policyFolders(workspace: Workspace): PolicyFolder[] {
  const { descriptor, packsRoots, namedPacks } = workspace;
  const same = { keyOf: (file: string) => file, fileOf: (key: string) => key };
  const own = path.basename(descriptor.file);
  return [
    {
      ...{ key: 'descriptor', dir: path.dirname(descriptor.file), isSearched: () => false },
      holds: (file) => file === own || file === 'choices.yaml',
      keyOf: (file) => (file === own ? 'workspace.yaml' : file),
      fileOf: (key) => (key === 'workspace.yaml' ? own : key),
    },
    ...packsRoots.map((dir, index) => ({ key: `collection-${index + 1}`, dir, ...filesOf(workspace, dir), ...same })),
    ...namedPacks
      .filter((dir) => !isShipped(dir))
      .map((dir) => ({
        ...{ key: `pack-${path.basename(dir)}`, dir, isSearched: isScript, ...same },
        holds: (file: string) => !LEFT_BY_TOOLS.test(file),
      })),
  ];
}

/** A gate may use any file of a collection. Of one that also holds code, only the packs and the scripts are policy. */
function filesOf(
  { repos, root, declared, resolve }: Workspace,
  dir: string,
): Pick<PolicyFolder, 'holds' | 'isSearched'> {
  const isApart =
    dir !== root && [...repos.values()].every((repo) => repo.dir === null || !`${repo.dir}/`.startsWith(`${dir}/`));
  const records = [...declared.backlog.map(({ file }) => file), declared.metrics_dir].flatMap((given) =>
    typeof given === 'string' ? `${path.relative(dir, resolve(given))}/` : [],
  );
  const isOwn = (file: string): boolean =>
    isInPacks(file) || (isApart && !records.some((folder) => `${file}/`.startsWith(folder)));
  return {
    holds: (file) => !LEFT_BY_TOOLS.test(file) && (isOwn(file) || SCRIPT_NAME.test(file)),
    isSearched: (file) => isOwn(file) && isScript(file),
  };
}

/** Where a report's policy file is on this machine. Undefined for a folder that it does not have. */
export function policyFileAt(folders: readonly PolicyFolder[], reported: string): string | undefined {
  const [key, ...rest] = reported.split('/');
  const folder = folders.find((each) => each.key === key);
  const file = folder?.fileOf(rest.join('/')) ?? '';
  return folder?.holds(file) && !rest.includes('..') ? path.join(folder.dir, file) : undefined;
}
