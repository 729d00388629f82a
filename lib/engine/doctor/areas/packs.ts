import path from 'node:path';
import { distance } from 'fastest-levenshtein';
import { quote } from 'shlex';
import { missingRequirement, readExecutors } from '@/lib/engine/advisors/executors';
import { policyFolders } from '@/lib/engine/change/policy-files';
import { readPricing } from '@/lib/engine/cost/pricing';
import { type Area, checkParts, type Fault, packsOf, workspaceOf } from '@/lib/engine/doctor/area';
import { readDocuments } from '@/lib/engine/packs/documents';
import { type Pack, readPacks } from '@/lib/engine/packs/load';
import { mountFileSchema } from '@/lib/engine/packs/mount-file';
import { unknownRuleRepos } from '@/lib/engine/packs/unread-keys';
import { packFileFaults } from '@/lib/engine/packs/validate';
import { areSame, digestOf, pathInPack, readItem } from '@/lib/engine/packs/vendor/files';
import { readSourcesFile, type Vendored } from '@/lib/engine/packs/vendor/sources-file';
import { unreadDemands } from '@/lib/engine/policy/unread';
import { filesOfWorkspace, staleCopies } from '@/lib/engine/setup/json-schemas';
import { localPackDir } from '@/lib/engine/setup/local-pack';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { ALL } from '@/lib/engine/workspace/selection';
import { teamChoicesFile, type Workspace } from '@/lib/engine/workspace/workspace';
import type { Variables } from '@/lib/system/environment';
import { ancestorsOf, foldersIn, isDirectory, isFile, namesIn } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import { listOf, plural, unique } from '@/lib/system/words';
import { keysInOrder, readYaml } from '@/lib/system/yaml-read';

export const packsArea: Area = {
  id: 'packs',
  title: 'Packs',
  checkPacks(context) {
    const workspace = workspaceOf(context);
    const { packs: loaded, dormant, problems, missing } = context.knowledge.part(readPacks);
    const all = [...loaded, ...dormant];
    context.report('problem', ...problems);
    if (all.length === 0 && missing.length === 0) {
      context.report('warning', {
        message: 'No pack is loaded, so there are no gates and no rules.',
        next: 'Run "deck discover", name a collection as "packs_root", or scaffold one: "deck setup --packs-root DIR --create-packs --force".',
      });
    }
    const strays = [
      ...strayFolderFaults(workspace, all),
      ...dormant.flatMap((pack) => undeclaredScopeFaults(workspace, pack)),
    ];
    const unread = context.knowledge
      .part(unreadDemands)
      .filter(({ source }) => !hasOwnArea(workspace, source?.file ?? ''));
    const isAt = (one: Fault) => (other: Fault) => one.source?.file === other.source?.file;
    context.report('problem', ...unread.map((problem) => strays.find(isAt(problem)) ?? problem));
    context.report('warning', ...strays.filter((stray) => !unread.some(isAt(stray))));
    for (const pack of all) {
      const { dir } = pack;
      const { errors, problems: unreadable } = readDocuments(dir);
      const inMount = packFileFaults(dir, 'mount', []);
      context.report('problem', ...packFileFaults(dir, 'manifest', []), ...errors, ...inMount);
      context.report('warning', ...unreadable);
      if (inMount.length > 0) continue;
      context.report('problem', ...unknownRuleRepos(workspace, pack));
      context.report('warning', ...unknownMountKeyFaults(pack));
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

function unknownMountKeyFaults({ dir }: Pack): Fault[] {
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
function undeclaredScopeFaults({ scopes }: Workspace, { name, dir, scope }: Pack): Fault[] {
  if (scope === null || scopes.has(scope) || name.startsWith(`${ALL}/`)) return [];
  if (isFile(path.join(dir, 'workspace.yaml'))) return [];
  const message = `The pack ${name} waits for the scope "${scope}", which is not declared, so it never applies.`;
  const next = `Declare the scope with "deck scope add-repos ${quote(scope)} REPO", or correct the name.`;
  return [{ message, next, source: { file: dir } }];
}

/** Folders under `_repos` that no repository claims. In a shared collection most are another workspace's. */
function strayFolderFaults({ repos, packsRoots, name: own }: Workspace, all: readonly Pack[]): Fault[] {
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
        const meant = unserved.find((repo) => isSimilarName(folder, repo));
        if (meant) {
          const command = `mv ${quote(dir)} ${quote(path.join(root, '_repos', meant))}`;
          return [{ message: `${unloaded} its gates never run.`, next: `Did you mean "${meant}"?`, command, source }];
        }
        const rival = isShared ? undefined : [...repos.keys()].find((repo) => isSimilarName(folder, repo));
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

const isSimilarName = (folder: string, repo: string): boolean =>
  distance(folder.toLowerCase(), repo.toLowerCase()) <= (repo.length > 4 ? 2 : 1);

export const vendoredArea: Area = {
  id: 'vendored',
  title: 'Vendored',
  files: ['sources.yaml'],
  checkPacks(context) {
    checkParts(context, 'sources');
  },
  check(context) {
    const { packs, dormant } = packsOf(context);
    const ledgers = [...packs, ...dormant]
      .filter(({ dir }) => isFile(configFile(dir, 'sources')))
      .map(({ dir }) => readSourcesFile(dir, context.knowledge.warnings));
    const items = ledgers.flatMap(({ packDir, vendored: records }) => records.map((record) => ({ packDir, record })));
    for (const { packDir, record } of items) {
      const file = pathInPack(packDir, record.path);
      if (record.hash === undefined && readItem(file)) {
        const message = `${record.path} has no recorded hash, so an edit would not show.`;
        context.report('not_tested', {
          message,
          next: `Take it again with "deck pack add --force", in ${packDir}.`,
          source: { file },
        });
      } else context.report('warning', ...vendoredEditFaults(file, record));
    }
    return items.length === 0 ? 'nothing is vendored' : `${plural(items.length, 'item')}; no source was asked`;
  },
};

function vendoredEditFaults(file: string, { path, hash, executable }: Vendored): Fault[] {
  const files = readItem(file);
  if (files && areSame(digestOf(files), { hash, executable })) return [];
  const [message, restore] = files
    ? [`${path} was edited after it was vendored.`, 'Drop the edit with "deck pack add --force"']
    : [`${path} is recorded as vendored, and is gone.`, 'Restore it with "deck pack add"'];
  return [{ message, next: `${restore}, or remove its entry from the pack's config/sources.yaml.`, source: { file } }];
}

export const schemasArea: Area = {
  id: 'schemas',
  title: 'Schemas',
  check(context) {
    packsOf(context);
    const stale = staleCopies(filesOfWorkspace(context.knowledge));
    for (const { file, before } of stale) {
      context.report('warning', {
        message:
          before === null
            ? 'A file names this schema copy, which is absent, so editors check nothing.'
            : "This schema copy is not this deck's, so editors check by other rules.",
        next: 'Write the copies anew, and commit them.',
        command: 'deck schema write',
        source: { file },
      });
    }
    return `${plural(stale.length, 'schema copy', 'schema copies')} out of date`;
  },
};

export const policyArea: Area = {
  id: 'policy',
  title: 'Policy',
  async check(context) {
    const workspace = workspaceOf(context);
    if (workspace.hosted) return "it is the server's clone";
    // A descriptor outside a collection is this machine's own, as is the pack beside it, and git is told to ignore them.
    const isOwn = (dir: string): boolean => workspace.name === null && dir === localPackDir(workspace);
    const folders = policyFolders(workspace).filter(
      ({ key, dir }) => key !== 'descriptor' && !isOwn(dir) && isDirectory(dir),
    );
    const dirs = unique(folders.map(({ dir }) => dir));
    const faults = (await Promise.all(dirs.map((dir) => uncommittedFolderFaults(dir, workspace.env.vars)))).flat();
    context.report('warning', ...faults);
    return `${dirs.length - faults.length} of ${plural(dirs.length, 'folder')} of packs in git`;
  },
};

async function uncommittedFolderFaults(dir: string, vars: Variables): Promise<Fault[]> {
  const consequence = "so an edit of its gates cannot be held against the team's version";
  if (!findCheckout(dir)) {
    const commands = ['init', 'add --all', "commit -m 'Start the collection'"];
    const command = commands.map((each) => `git -C ${quote(dir)} ${each}`).join(' && ');
    return [{ message: `${dir} is not in git, ${consequence}.`, next: 'Put it under git, and commit it.', command }];
  }
  const run = (...args: string[]): Promise<string> => git(args, { cwd: dir, vars, answers: [1] });
  const hasCommit = (await run('rev-parse', '--quiet', '--verify', 'HEAD')) !== '';
  if (hasCommit && (await run('ls-tree', '--name-only', 'HEAD')) !== '') return [];
  return [
    {
      message: `Nothing in ${dir} is committed, ${consequence}.`,
      next: 'Commit it, and see that git does not ignore it.',
    },
  ];
}

export const costArea: Area = {
  id: 'cost',
  title: 'Cost',
  files: ['pricing.yaml'],
  checkPacks(context) {
    checkParts(context, 'pricing');
  },
  check(context) {
    const { models, source } = readPricing(context.knowledge);
    return `${plural(models.size, 'model')} priced, from ${source}`;
  },
};

export const advisorsArea: Area = {
  id: 'advisors',
  title: 'Advisors',
  files: ['executors.yaml'],
  checkPacks(context) {
    checkParts(context, 'executors');
    // It throws when the packs' executors do not merge.
    context.knowledge.part(readExecutors);
  },
  check(context) {
    const executors = [...context.knowledge.part(readExecutors).values()];
    for (const executor of executors) {
      const lack = missingRequirement(executor, context.knowledge.env);
      const source = executor.source ?? undefined;
      if (lack)
        context.report('warning', {
          message: `The executor ${executor.name} is unusable here: ${lack.why}.`,
          next: lack.next ?? '',
          source,
        });
    }
    return executors.length > 0
      ? `${plural(executors.length, 'executor')}; none was called`
      : 'no executor is declared';
  },
};
