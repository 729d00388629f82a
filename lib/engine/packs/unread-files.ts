import path from 'node:path';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { foldersIn, isFile, namesIn, readText, realPath } from '@/lib/system/files';
import { isNearMiss } from '@/lib/system/nearest';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import type { Pack } from './pack';

/** What gives each kind of file away, in YAML, JSON or TOML. */
const SIGNS = {
  gates: /\b(per[_-]?repo|once)"?\s*[:=]/i,
  choices: /^\W*(values|profile)\b|\b(gate_level|evidence_from)"?\s*[:=]/m,
  toggles: /\bid"?\s*[:=][\s\S]*\b(default|values)"?\s*[:=]/,
  profiles: /^\W*profiles\b[\s\S]*\bvalues\b/m,
};
type Kind = keyof typeof SIGNS;
const KINDS = ['gates', 'choices', 'toggles', 'profiles'] as const;

const DATA_FILE = /^(.+?)(\.(ya?ml|ymal|yam|jsonc?|toml|txt))+$/i;
/** The state folder changes with every run, so it is not listed: a server could keep no answer. */
const IN_STATE = [
  'gates.yaml',
  'gates.yml',
  'choices.yaml',
  'choices.yml',
  'Choices.yaml',
  'choice.yaml',
  'toggles.yml',
];
const HOLDS_NO_SETTINGS = /^(templates|skills|examples|node_modules|_workspaces|_repos)$/;

/** The kind of settings that a file holds. A team keeps other files beside them, so its name alone is not enough. */
function kindOf(file: string): Kind | undefined {
  const name = path.basename(file);
  const stem = DATA_FILE.exec(name)?.[1] ?? (name.includes('.') ? undefined : name);
  if (stem === undefined || stem === 'toggles.core' || !isFile(file)) return undefined;
  const named = KINDS.find((kind) => stem === kind || isNearMiss(stem, kind));
  if (!named && !/\.ya?ml$/i.test(name)) return undefined;
  const text = (collectProblem([], () => readText(file)) ?? '').replace(/^\s*#.*$/gm, '');
  if (!named) return /^(gates:|\s*(- )?per_repo:.*\$\{)/m.test(text) && SIGNS.gates.test(text) ? 'gates' : undefined;
  if (named === 'toggles' && !/^toggles:/m.test(text) && /^(values|profile):/m.test(text)) return 'choices';
  return SIGNS[named].test(text) || (named === 'gates' && /\bid"?\s*[:=]/.test(text)) ? named : undefined;
}

/** The files in a folder and in those below it, as deep as a slip of the hand puts one. */
function filesIn(dir: string, depth: number): string[] {
  const below = depth === 0 ? [] : foldersIn(dir).filter((name) => !HOLDS_NO_SETTINGS.test(name));
  return [
    ...namesIn(dir).map((name) => path.join(dir, name)),
    ...below.flatMap((name) => filesIn(path.join(dir, name), name === 'config' ? 1 : 0)),
  ];
}

export const holdsGates = (dir: string): boolean => filesIn(dir, 1).some((file) => kindOf(file) === 'gates');

/** Settings in a file with another name, or in another folder, than deck reads. */
export function unreadFiles(workspace: Workspace, packs: readonly Pack[]): Problem[] {
  const { packsRoots, stateDir, descriptor, name } = workspace;
  const ownChoices = path.join(stateDir, 'toggles.yaml');
  const read = new Set([
    ...[teamChoicesFile(workspace), ownChoices, descriptor.file],
    ...packs.flatMap(({ dir }) => ['gates', 'toggles', 'profiles'].map((kind) => configFile(dir, kind))),
  ]);
  const owners = ['', ALL, name ?? ALL].map((owner) => path.join('_workspaces', owner));
  const around = [
    ...packsRoots.flatMap((root) => ['', '_repos', ...owners].map((part) => path.join(root, part))),
    ...[path.dirname(descriptor.file), stateDir],
  ];
  const places = [
    ...packs.flatMap(({ dir }) => filesIn(dir, 1).map((file) => ({ file, pack: dir }))),
    ...unique(around)
      .flatMap((dir) => [
        ...(dir === stateDir
          ? IN_STATE.map((each) => path.join(/* turbopackIgnore: true */ dir, each))
          : filesIn(dir, 0)),
        ...filesIn(path.join(dir, 'config'), 0),
      ])
      .map((file) => ({ file, pack: null })),
  ];
  const shared = path.join(packsRoots[0] ?? 'COLLECTION', '_workspaces', name ?? ALL, NO_SCOPE);
  const seen = new Set(read);
  return places.flatMap(({ file, pack }): Problem[] => {
    if (seen.has(file)) return [];
    seen.add(file);
    const kind = kindOf(file);
    // Beside another descriptor, it holds that one's choices.
    const isAnothers =
      path.basename(file) === 'choices.yaml' && isFile(path.join(path.dirname(file), 'workspace.yaml'));
    if (!kind || isAnothers) return [];
    const isOwn = path.dirname(file) === stateDir && /^toggle/i.test(path.basename(file));
    const home =
      kind === 'choices' ? (isOwn ? ownChoices : teamChoicesFile(workspace)) : configFile(pack ?? shared, kind);
    // A link leads here, or the file system ignores case.
    if ([...read].some((each) => realPath(each) === realPath(file))) return [];
    const next = `${isFile(home) ? 'Merge it into' : 'Move it to'} ${home}, or remove it.`;
    return [{ message: `This file holds ${kind}, and deck does not read it.`, next, source: { file } }];
  });
}
