import path from 'node:path';
import { decksOwnFiles } from '@/lib/engine/change/ownership';
import { isHelper, isReadAsText, type PolicyFolder, policyFolders } from '@/lib/engine/change/policy-files';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Gate } from '@/lib/engine/packs/gates';
import { readPacks } from '@/lib/engine/packs/load';
import { SCRIPT_NAME, scriptsNamedBy, wordsOf } from '@/lib/engine/packs/scripts';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { blobIdOf, everyNameIn, isDirectory, isFile, isInside, readText, realPath } from '@/lib/system/files';
import { gitSync, splitRecords } from '@/lib/system/git';
import { LIMITS } from '@/lib/system/limits';
import { collectProblem } from '@/lib/system/problems';

/** The ids of files, by a name that is the same on every machine. */
export type ScriptDigests = Record<string, string>;

const PACK_DIR = '${pack.dir}';

/**
 * The files of the collection that a command may run: those it names, and the helpers in their packs. They are found
 * in the collection alone, so that a team server, which has nothing else, finds the same.
 */
class CollectionScripts {
  private readonly packDirs: string[];
  private readonly folders: PolicyFolder[];
  private readonly byWord = new Map<string, ScriptDigests>();
  private readonly helpers = new Map<string, ScriptDigests>();

  constructor(private readonly knowledge: Knowledge) {
    const { packs, dormant } = knowledge.part(readPacks);
    this.folders = policyFolders(knowledge.workspace).filter(({ key }) => key !== 'descriptor');
    this.packDirs = [...packs, ...dormant].map(({ dir }) => dir);
  }

  /** `command` has its values in it, and still the variables that stand for this machine's folders. */
  of(gate: Gate, command: string): ScriptDigests {
    const words = wordsOf(command.replaceAll(PACK_DIR, '/@pack')).filter((word) => word.includes('/'));
    return Object.assign({}, ...words.map((word) => this.ofWord(word.replace(/^.*\/@pack/, `\0${gate.home.dir}`))));
  }

  private ofWord(word: string): ScriptDigests {
    const known = this.byWord.get(word) ?? this.knowledge.read(() => this.digestsOf(this.find(word)));
    this.byWord.set(word, known);
    return known;
  }

  /** A path starts at a laptop's folders, so only its end can say that it leads into the collection. */
  private find(word: string): string[] {
    if (word.startsWith('\0')) return [path.normalize(word.slice(1))];
    const { packsRoots, namedPacks } = this.knowledge.workspace;
    const parts = word.split('/').filter((part) => part !== '' && part !== '.');
    return parts.flatMap((first, index) => {
      const tail = parts.slice(index);
      if (tail.includes('..')) return [];
      const isScript =
        index > 0 && (SCRIPT_NAME.test(word) || /^[$/]|\.\./.test(word)) && !/^\.\.$|[$}]/.test(parts[index - 1] ?? '');
      const roots = first === '_workspaces' || first === '_repos' || isScript ? packsRoots : [];
      const packs = namedPacks.filter((dir) => path.basename(dir) === first).map((dir) => path.dirname(dir));
      return [...roots, ...packs].map((dir) => path.join(dir, ...tail));
    });
  }

  private digestsOf(files: readonly string[]): ScriptDigests {
    const found = files.map((file): ScriptDigests => {
      const pack = this.packDirs.find((dir) => isInside(dir, file));
      // An import need not give a file's name, so outside a pack all scripts in its folder count.
      const near = pack || !isFile(file) ? [] : scriptsBeside(file);
      const named = [...this.withUsed(file), ...near].filter(isFile).map((each) => [this.nameOf(each), blobIdOf(each)]);
      return { ...(pack && this.helpersIn(pack)), ...Object.fromEntries(named) };
    });
    return Object.assign({}, ...found);
  }

  /** A script, and the files elsewhere in the collection that it leads to. */
  private withUsed(script: string): string[] {
    const is = (test: 'holds' | 'isSearched', file: string): boolean =>
      this.folders.some((folder) => isInside(folder.dir, file) && folder[test](path.relative(folder.dir, file)));
    const isUsed = (file: string): boolean => is('holds', file) && !isReadAsText(file);
    return withMentioned(script, isUsed, (file) => is('isSearched', file));
  }

  private helpersIn(pack: string): ScriptDigests {
    const known = this.helpers.get(pack);
    if (known) return known;
    const own = this.knowledge.part(decksOwnFiles);
    const walk = (below: string): string[] =>
      everyNameIn(path.join(pack, below)).flatMap((name) => {
        const [inPack, file] = [path.join(below, name), path.join(pack, below, name)];
        if (own.includes(realPath(file))) return [];
        if (isDirectory(file))
          return isHelper(`${inPack}/`) && realPath(file) === path.join(realPath(pack), inPack) ? walk(inPack) : [];
        return isHelper(inPack) && isFile(file) ? [inPack] : [];
      });
    const files = walk('');
    const options = { cwd: pack, vars: this.knowledge.env.vars, input: files.join('\0') };
    // What git ignores is on one machine only.
    const ignored = files.length > 0 ? splitRecords(gitSync(['check-ignore', '-z', '--stdin'], options) ?? '') : [];
    const kept = files.filter((file) => !ignored.includes(file)).map((file) => path.join(pack, file));
    const digests = Object.fromEntries(kept.map((file) => [this.nameOf(file), blobIdOf(file)]));
    this.helpers.set(pack, digests);
    return digests;
  }

  private nameOf(file: string): string {
    const folder = this.folders.findLast(({ dir }) => isInside(dir, file));
    const pack = this.packDirs.find((dir) => isInside(dir, file)) ?? path.dirname(file);
    return folder ? `${folder.key}/${path.relative(folder.dir, file)}` : path.relative(path.dirname(pack), file);
  }
}

/** Use as `knowledge.part(collectionScripts)`. */
export const collectionScripts = (knowledge: Knowledge): CollectionScripts => new CollectionScripts(knowledge);

const scriptsBeside = (script: string): string[] =>
  everyNameIn(path.dirname(script))
    .filter((name) => SCRIPT_NAME.test(name))
    .map((name) => path.join(path.dirname(script), name));

/** A script, and the files near it whose names it holds, followed onwards. */
export function withMentioned(
  script: string,
  isWanted = (file: string): boolean => SCRIPT_NAME.test(file),
  isSearched = (_file: string): boolean => true,
): string[] {
  const found = new Set([script]);
  for (const file of found) {
    const text = (isSearched(file) && collectProblem([], () => readText(file))) || '';
    for (const mention of new Set(text.length > LIMITS.diffedBytes ? [] : text.match(/[\w.][\w./-]*[./]\w[\w-]*/g))) {
      const parts = mention.length < 200 ? mention.split('/') : [];
      const near = parts.map((_, index) => path.join(path.dirname(file), ...parts.slice(index)));
      const helper = near.find((each) => isWanted(each) && isFile(each));
      if (helper) found.add(helper);
    }
  }
  return [...found];
}

/** The scripts that a command runs from the workspace, and that neither a unit nor the collection holds. By path from the root. */
export function outsideScripts(
  { workspace }: Knowledge,
  locator: UnitLocator,
  command: string,
  cwd: string,
): ScriptDigests {
  const named = scriptsNamedBy(command)
    .map((word) => path.resolve(cwd, word))
    .filter((file) => isInside(locator.root, file) && !/\/(?:node_modules|\.venv)\//.test(file) && isFile(file));
  if (named.length === 0) return {};
  const ownedDirs = [
    ...locator.all().flatMap(({ checkout, dir }) => checkout?.top ?? dir ?? []),
    ...[...workspace.packsRoots, ...workspace.namedPacks]
      .filter((dir) => dir !== workspace.root)
      .map((dir) => realPath(locator.packDir(dir))),
  ];
  const isUnowned = (file: string): boolean =>
    isInside(locator.root, file) && !ownedDirs.some((dir) => isInside(dir, realPath(file)));
  const files = named
    .filter(isUnowned)
    .flatMap((file) => withMentioned(file))
    .filter(isUnowned);
  return Object.fromEntries(files.map((file) => [path.relative(locator.root, file), blobIdOf(file)]));
}
