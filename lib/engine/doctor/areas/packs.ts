import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { quote } from 'shlex';
import { type Area, type Fault, workspaceOf } from '@/lib/engine/doctor/area';
import { readDocuments } from '@/lib/engine/packs/documents';
import type { Pack } from '@/lib/engine/packs/load';
import { readPacks } from '@/lib/engine/packs/load';
import { mountFileSchema } from '@/lib/engine/packs/mount-file';
import { unknownRuleRepos } from '@/lib/engine/packs/unread-keys';
import { packFileFaults } from '@/lib/engine/packs/validate';
import { unreadDemands } from '@/lib/engine/policy/unread';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { ALL } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { ancestorsOf, foldersIn, isDirectory, isFile, namesIn } from '@/lib/system/files';
import { listOf, plural } from '@/lib/system/words';
import { keysInOrder, readYaml } from '@/lib/system/yaml-read';

export const packs: Area = {
  id: 'packs',
  title: 'Packs',
  checkPacks(exam) {
    const workspace = workspaceOf(exam);
    const { packs: loaded, dormant, problems, missing } = exam.knowledge.part(readPacks);
    const all = [...loaded, ...dormant];
    exam.report('problem', ...problems);
    if (all.length === 0 && missing.length === 0) {
      exam.report('warning', {
        message: 'No pack is loaded, so there are no gates and no rules.',
        next: 'Name a collection as "packs_root", or scaffold one: "deck setup --packs-root DIR --create-packs --force".',
      });
    }
    const strays = [...strayFolders(workspace, all), ...dormant.flatMap((pack) => neverWoken(workspace, pack))];
    const unread = exam.knowledge
      .part(unreadDemands)
      .filter(({ source }) => !hasOwnArea(workspace, source?.file ?? ''));
    const isAt = (one: Fault) => (other: Fault) => one.source?.file === other.source?.file;
    exam.report('problem', ...unread.map((problem) => strays.find(isAt(problem)) ?? problem));
    exam.report('warning', ...strays.filter((stray) => !unread.some(isAt(stray))));
    for (const pack of all) {
      const { dir } = pack;
      const { errors, problems: unreadable } = readDocuments(dir);
      const inMount = packFileFaults(dir, 'mount', []);
      exam.report('problem', ...packFileFaults(dir, 'manifest', []), ...errors, ...inMount);
      exam.report('warning', ...unreadable);
      if (inMount.length > 0) continue;
      exam.report('problem', ...unknownRuleRepos(workspace, pack));
      exam.report('warning', ...unreadMountKeys(pack));
    }
  },
  check({ knowledge }) {
    const { packs: loaded, dormant } = knowledge.part(readPacks);
    return `${plural(loaded.length, 'pack')} loaded${dormant.length > 0 ? `, ${dormant.length} waiting for a scope` : ''}`;
  },
};

/** Graph, Toggles and Gates list what is unread in these. */
const hasOwnArea = (workspace: Workspace, file: string): boolean =>
  file === workspace.descriptor.file || file === teamChoicesFile(workspace) || path.basename(file) === 'gates.yaml';

function unreadMountKeys({ dir }: Pack): Fault[] {
  const yaml = readYaml(configFile(dir, 'mount'));
  return keysInOrder(yaml, [])
    .filter((key) => !Object.hasOwn(mountFileSchema.shape, key))
    .map((key) => ({
      message: `deck does not read the key "${key}" from mount.yaml.`,
      next: 'Remove it. The file holds "plugin", "marketplace" and "rules".',
      source: yaml.sourceOf([key]),
    }));
}

/** A layer under `all` may serve another workspace's scope, and one with a descriptor is selected by its name. */
function neverWoken({ scopes }: Workspace, { name, dir, scope }: Pack): Fault[] {
  if (scope === null || scopes.has(scope) || name.startsWith(`${ALL}/`)) return [];
  if (isFile(path.join(dir, 'workspace.yaml'))) return [];
  const message = `The pack ${name} waits for the scope "${scope}", which is not declared, so it never applies.`;
  const next = `Declare the scope with "deck scope add-repos ${quote(scope)} REPO", or correct the name.`;
  return [{ message, next, source: { file: dir } }];
}

/** Folders under `_repos` that no repository claims. In a shared collection most are another workspace's. */
function strayFolders({ repos, packsRoots, name: own }: Workspace, all: readonly Pack[]): Fault[] {
  const served = new Set(all.map(({ repo }) => repo));
  const unserved = [...repos.keys()].filter((repo) => !served.has(repo));
  const packDirs = new Set(all.map(({ dir }) => dir));
  const abovePacks = new Set([...packDirs].flatMap(ancestorsOf));
  return packsRoots.flatMap((root) => {
    const isShared = foldersIn(path.join(root, '_workspaces')).some((name) => name !== ALL && name !== own);
    return packFolders(path.join(root, '_repos'))
      .filter((dir) => !abovePacks.has(dir) && !ancestorsOf(dir).some((above) => packDirs.has(above)))
      .flatMap((dir): Fault[] => {
        const [folder, source] = [path.basename(dir), { file: dir }];
        const unloaded = `The folder "${folder}" matches no repository, so`;
        const meant = unserved.find((repo) => isNear(folder, repo));
        if (meant) {
          const command = `mv ${quote(dir)} ${quote(path.join(root, '_repos', meant))}`;
          return [{ message: `${unloaded} its gates never run.`, next: `Did you mean "${meant}"?`, command, source }];
        }
        const rival = isShared ? undefined : [...repos.keys()].find((repo) => isNear(folder, repo));
        if (rival)
          return [
            {
              message: `${unloaded} its gates never run.`,
              next: `Merge it into the pack of ${rival}, or remove it.`,
              source,
            },
          ];
        const rules = namesIn(path.join(dir, 'rules')).filter((rule) => rule !== 'NONE.md');
        if (isShared || rules.length === 0) return [];
        const next = 'Name it after a repository, or remove it.';
        return [{ message: `${unloaded} nothing reads ${listOf(rules)}.`, next, source }];
      });
  });
}

function packFolders(reposDir: string): string[] {
  const below = (dir: string): string[] => foldersIn(dir).map((name) => path.join(dir, name));
  const isPack = (dir: string): boolean => ['config', 'rules'].some((part) => isDirectory(path.join(dir, part)));
  return below(reposDir).flatMap((dir) => (isPack(dir) ? [dir] : below(dir).filter(isPack)));
}

const isNear = (folder: string, repo: string): boolean =>
  distance(folder.toLowerCase(), repo.toLowerCase()) <= (repo.length > 4 ? 2 : 1);
