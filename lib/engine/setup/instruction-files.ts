import path from 'node:path';
import pMap from 'p-map';
import { glob } from 'tinyglobby';
import * as z from 'zod';
import { splitFrontMatter } from '@/lib/engine/packs/documents';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isDirectory, isFile, isInside, readText } from '@/lib/system/files';
import { git, splitRecords } from '@/lib/system/git';
import { unique } from '@/lib/system/words';
import { parseYaml } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';

interface InstructionFormat {
  agent: string;
  /** Where such files lie, from the folder that they are about. */
  glob: string;
  /** Matches the end of a path. Its group is a rule's own name. */
  pattern: RegExp;
  /** The key of the front matter that holds its globs. */
  key?: 'paths' | 'globs' | 'applyTo';
  personal?: true;
}

const FORMATS: readonly InstructionFormat[] = [
  { agent: 'claude', glob: '.claude/rules/**/*.md', pattern: /\/\.claude\/rules\/(.+)\.md$/, key: 'paths' },
  { agent: 'cursor', glob: '.cursor/rules/**/*.mdc', pattern: /\/\.cursor\/rules\/(.+)\.mdc$/, key: 'globs' },
  {
    agent: 'copilot',
    glob: '.github/instructions/**/*.instructions.md',
    pattern: /\/\.github\/instructions\/(.+)\.instructions\.md$/,
    key: 'applyTo',
  },
  { agent: 'cline', glob: '.clinerules/*.{md,txt}', pattern: /\/\.clinerules\/([^/]+)\.(?:md|txt)$/, key: 'paths' },
  { agent: 'agents', glob: 'AGENTS.md', pattern: /\/AGENTS\.md$/ },
  { agent: 'claude', glob: '{,.claude/}CLAUDE.md', pattern: /(?:\/\.claude)?\/CLAUDE\.md$/ },
  { agent: 'claude-local', glob: 'CLAUDE.local.md', pattern: /\/CLAUDE\.local\.md$/, personal: true },
  { agent: 'gemini', glob: 'GEMINI.md', pattern: /\/GEMINI\.md$/ },
  { agent: 'copilot', glob: '.github/copilot-instructions.md', pattern: /\/\.github\/copilot-instructions\.md$/ },
  { agent: 'cursor', glob: '.cursorrules', pattern: /\/\.cursorrules$/ },
  { agent: 'cline', glob: '.clinerules', pattern: /\/\.clinerules$/ },
];

export interface InstructionSource {
  file: string;
  format: InstructionFormat;
  /** The folder that it is about, where its globs start. */
  home: string;
  name: string;
}

function instructionSourceOf(file: string): InstructionSource | null {
  for (const format of FORMATS) {
    const match = format.pattern.exec(file);
    if (match) return { file, format, home: file.slice(0, match.index), name: match[1] ?? `from-${format.agent}` };
  }
  return null;
}

/** A file that a person names may be of a kind that deck does not look for. */
export function namedInstructionSource(file: string): InstructionSource {
  const format: InstructionFormat = { agent: 'file', glob: '', pattern: /$^/, key: 'paths' };
  return instructionSourceOf(file) ?? { file, format, home: path.dirname(file), name: path.parse(file).name };
}

/** Those at the top of the root and of each repository, and the tracked ones deeper in. */
export async function findInstructionSources(workspace: Workspace): Promise<InstructionSource[]> {
  const { root, repos, packsRoots, namedPacks, stateDir, env } = workspace;
  const dirs = unique([root, ...[...repos.values()].flatMap(({ dir }) => dir ?? [])]).filter(isDirectory);
  const globs = FORMATS.map((format) => format.glob);
  const filesOf = async (cwd: string): Promise<string[]> => {
    const top = await glob(globs, { cwd, dot: true, expandDirectories: false });
    const tracked = findCheckout(cwd) ? splitRecords(await git(['ls-files', '-z'], { cwd, vars: env.vars })) : [];
    return [...top, ...tracked].map((file) => path.join(cwd, file));
  };
  const collections = packsRoots.flatMap((dir) => [path.join(dir, '_repos'), path.join(dir, '_workspaces')]);
  const decks = [stateDir, ...namedPacks, ...collections];
  return unique((await pMap(dirs, filesOf, { concurrency: 8 })).flat())
    .sort()
    .flatMap((file) => instructionSourceOf(file) ?? [])
    .filter(({ file }) => isFile(file) && !decks.some((dir) => isInside(dir, file)));
}

export interface Instruction {
  body: string;
  description: string | undefined;
  /** From the source's home. None means everywhere in it. */
  globs: string[];
  /** Its agent loads it only when asked to. */
  onRequest: boolean;
  /** The files that it pulls in with `@path`. */
  imports: string[];
}

const globs = field.oneOrMore.optional();
const text = field.text.optional();
const frontSchema = z.object({ description: text, alwaysApply: text, paths: globs, globs, applyTo: globs });

export function readInstruction({ file, format: { key } }: InstructionSource): Instruction {
  const { yaml, body } = splitFrontMatter(readText(file) ?? '');
  const front = parseFile(parseYaml(file, `\n${quoteBareValues(yaml)}`), frontSchema, []);
  const isAlways = /^true$/i.test(front.alwaysApply ?? '');
  const listed = (front[key ?? 'paths'] ?? [])
    .flatMap((list) => list.match(/(?:\{[^}]*\}|[^,])+/g) ?? [])
    .map((glob) => glob.trim().replace(/^["']|["']$/g, ''))
    .filter(Boolean)
    // Cursor matches a bare name at any depth.
    .map((glob) => (key === 'globs' && !glob.includes('/') && glob !== '**' ? `**/${glob}` : glob))
    .map((glob) => glob.replace(/^\.?\//, ''));
  const prose = body.replace(/```.*?```|`[^`\n]*`/gs, '');
  return {
    body,
    description: front.description?.trim() || undefined,
    globs: isAlways || listed.some((glob) => glob === '**' || glob === '**/*') ? [] : listed,
    onRequest: (key === 'globs' || key === 'applyTo') && !isAlways && listed.length === 0,
    imports: [...prose.matchAll(/(?<=^|\s)@([\w~./-]+\.\w+)/g)].map(([found]) => found),
  };
}

/** Editors write `globs: *.ts` and `description: Rules: the API`, neither of which is YAML. */
function quoteBareValues(yaml: string): string {
  return yaml.replace(
    /^((?:globs|applyTo|paths): +| *- +)([*{].*|["'].*["'] *,.*)$|^(description: +)([^"'>|\s].*)$(?!\n[ \t])/gm,
    (_, lead?: string, value?: string, otherLead?: string, otherValue?: string) =>
      `${lead ?? otherLead}${JSON.stringify((value ?? otherValue ?? '').trim())}`,
  );
}
