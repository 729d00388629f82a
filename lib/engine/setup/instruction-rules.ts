import path from 'node:path';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { splitFrontMatter } from '@/lib/engine/packs/documents';
import { type Pack, readPacks } from '@/lib/engine/packs/load';
import { mountedFiles } from '@/lib/engine/workspace/mounted-files';
import { ALL, NO_SCOPE } from '@/lib/engine/workspace/selection';
import type { Repo, Workspace } from '@/lib/engine/workspace/workspace';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planText } from '@/lib/system/file-plan';
import { isDirectory, isInside, readText, realPath } from '@/lib/system/files';
import { slug } from '@/lib/system/names';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { listOf } from '@/lib/system/words';
import { renderYaml } from '@/lib/system/yaml-render';
import { type Instruction, type InstructionSource, readInstruction } from './instruction-files';
import { withSchemas } from './json-schemas';
import { planPack, requireFolderName } from './templates';

export const adoptionSchema = z.object({
  source: z.string(),
  /** `present`: the pack has this text already. `taken`: it has another text under that name. */
  state: z.enum(['new', 'present', 'taken', 'skipped']),
  pack: z.string().nullable(),
  file: z.string().nullable(),
  paths: z.array(z.string()),
  note: z.string().nullable(),
});
type Adoption = z.infer<typeof adoptionSchema>;
type TargetPack = Pick<Pack, 'name' | 'dir' | 'repo'>;

interface AdoptionRequest {
  sources: readonly InstructionSource[];
  /** The files that a person named, who thereby settled whether they belong in a pack. */
  named: ReadonlySet<string>;
  /** In place of each file's own pack. */
  into: TargetPack | null;
}

export function planAdoption(
  knowledge: Knowledge,
  { sources, named, into }: AdoptionRequest,
): { items: Adoption[]; files: PlannedFile[]; problems: Problem[] } {
  const { workspace } = knowledge;
  const placed = mountedFiles(workspace);
  const problems: Problem[] = [];
  const [rules, scaffolds] = [new Map<string, PlannedFile>(), new Map<string, PlannedFile[]>()];
  const byContent = new Map<string, string>();

  function adopt(source: InstructionSource): Adoption {
    const skipped = (note: string): Adoption => ({ ...SKIPPED, source: source.file, note });
    if (placed.has(source.file) || source.name.startsWith('deck-')) return skipped('deck placed it');
    const instruction = readInstruction(source);
    if (!instruction.body.replace(/^@\S+$/gm, '').trim()) return skipped('it has no text of its own');
    const doubt = named.has(source.file) ? null : reasonToSkip(workspace, source, instruction);
    if (doubt) return skipped(`${doubt}; name the file to adopt it`);

    const pack = into ?? defaultPackOf(knowledge, ownerOf(workspace, source.file));
    const base = (pack.repo && workspace.repos.get(pack.repo)?.dir) || workspace.root;
    const below = isInside(base, source.home) ? path.relative(base, source.home) : '';
    const paths = pathsUnder(below, instruction.globs);
    const item = { source: source.file, pack: pack.name, paths };
    const content = JSON.stringify([pack.dir, paths, instruction.body]);
    const twin = byContent.get(content);
    if (twin) return skipped(`it says the same as ${path.relative(workspace.root, twin)}`);
    byContent.set(content, source.file);

    const origin = path.relative(workspace.root, source.file);
    const text = ruleText(instruction, paths, origin);
    const file = ruleFile(pack.dir, slug([below, source.name].filter(Boolean).join('-')), origin, rules);
    const planned = planText(file, text);
    rules.set(file, planned);
    if (planned.before !== null) {
      if (splitFrontMatter(planned.before).body === instruction.body)
        return { ...item, file, state: 'present', note: null };
      return { ...item, file, state: 'taken', note: 'the rule there differs, and stays; merge them by hand' };
    }
    if (!isDirectory(pack.dir) && !scaffolds.has(pack.dir)) scaffolds.set(pack.dir, withSchemas(planPack(pack)));
    const { imports } = instruction;
    const note = imports.length > 0 ? `it refers to ${listOf(imports)}, which will not be found from the rule` : null;
    return { ...item, file, state: 'new', note };
  }

  const items = sources.flatMap((source) => collectProblem(problems, () => adopt(source)) ?? []);
  const files = [...[...scaffolds.values()].flat(), ...rules.values()].filter(({ change }) => change === 'created');
  return { items, files, problems };
}

const SKIPPED = { state: 'skipped' as const, pack: null, file: null, paths: [] };

function reasonToSkip(
  { root, repos }: Workspace,
  source: InstructionSource,
  { onRequest }: Instruction,
): string | null {
  if (source.format.personal) return 'it is personal';
  const dirs = [root, ...[...repos.values()].flatMap(({ dir }) => dir ?? [])];
  if (!dirs.some((dir) => isInside(realPath(dir), realPath(source.file)))) return 'it links out of the workspace';
  return onRequest ? 'it loads only on request, and as a rule it would always load' : null;
}

/** The deepest repository that holds a file. */
export function ownerOf({ repos }: Workspace, file: string): Repo | undefined {
  const holders = [...repos.values()].filter(({ dir }) => dir && isInside(dir, file));
  return holders.sort((a, b) => (b.dir?.length ?? 0) - (a.dir?.length ?? 0))[0];
}

/** A repository's pack, else the workspace's layer. It may not exist yet. */
function defaultPackOf(knowledge: Knowledge, repo: Repo | undefined): TargetPack {
  const { name: workspace, packsRoots } = knowledge.workspace;
  const layer = `${workspace ?? ALL}/${NO_SCOPE}`;
  const { packs } = knowledge.part(readPacks);
  const known = packs.find((pack) => (repo ? pack.repo === repo.name : pack.name === layer));
  if (known) return known;
  const collection = packsRoots.find(isDirectory);
  if (!collection) {
    const next = 'Point "packs_root" at one, or name a pack with --into.';
    throw new DeckError('not_found', 'This workspace has no collection to adopt into.', next);
  }
  if (!repo) return { name: layer, dir: path.join(collection, '_workspaces', layer), repo: null };
  const parts = repo.name.split('/').map((part) => requireFolderName('pack', part));
  return { name: repo.name, dir: path.join(collection, '_repos', ...parts), repo: repo.name };
}

/** What was about one folder stays about that folder. */
function pathsUnder(folder: string, globs: readonly string[]): string[] {
  if (!folder) return [...globs];
  const literal = folder.replace(/[[\]{}()*?!]/g, '\\$&');
  return (globs.length > 0 ? globs : ['**']).map((glob) => `${literal}/${glob}`);
}

const originLine = (origin: string): string => renderYaml({ adopted_from: origin }).trim();

function ruleText({ body, description }: Instruction, paths: readonly string[], origin: string): string {
  const front = [
    ...(description ? [`description: ${JSON.stringify(description)}`] : []),
    ...(paths.length > 0 ? ['paths:', ...paths.map((glob) => `  - ${JSON.stringify(glob)}`)] : []),
    originLine(origin),
  ];
  return `---\n${front.join('\n')}\n---\n\n${body}\n`;
}

/** Two sources may share a name. Each finds its own rule again by `adopted_from`, in whatever order they come. */
function ruleFile(packDir: string, name: string, origin: string, planned: ReadonlyMap<string, unknown>): string {
  for (let count = 1; ; count++) {
    const file = path.join(packDir, 'rules', `${name}${count === 1 ? '' : `-${count}`}.md`);
    const from = /^adopted_from: .*/m.exec(splitFrontMatter(readText(file) ?? '').yaml)?.[0];
    if (!planned.has(file) && (from === undefined || from === originLine(origin))) return file;
  }
}
