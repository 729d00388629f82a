import path from 'node:path';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { isDirectory, isFile, isInside, namesIn, readText, realPath } from '@/lib/system/files';
import { isNearMiss } from '@/lib/system/nearest';
import { collectProblem, type Problem, sourceSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { keysInOrder, parseYaml, valueAt } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';
import { limitedRules } from './mount-file';

/** Something in a pack that is written for an agent to read. */
export const documentSchema = z.object({
  kind: z.enum(['rule', 'instructions', 'skill', 'agent']),
  /** From the top of the pack. */
  path: z.string(),
  title: z.string(),
  /** A rule's text, or the description of a skill or an agent. */
  text: z.string(),
  paths: z.array(z.string()),
  /** The repositories that `mount.yaml` limits a rule to. */
  repos: z.array(z.string()),
  /** What is in every session's context, whatever the task. */
  always_on_chars: z.number(),
  source: sourceSchema,
});
export type Document = z.infer<typeof documentSchema>;

const text = field.text.optional();
const frontMatterSchema = z.object({
  paths: field.oneOrMore.optional(),
  name: text,
  description: text,
  when_to_use: text,
});
/** Group 1 is its YAML. */
export const FRONT_MATTER = /^---[ \t]*(?:\r\n?|\n)(.*?[\r\n])??---[ \t]*(?:\r\n?|\n|$)/s;

export function splitFrontMatter(text: string): { yaml: string; body: string } {
  const content = text.replace(/\r\n?/g, '\n');
  const [head = '', yaml = ''] = FRONT_MATTER.exec(content) ?? [];
  return { yaml, body: content.slice(head.length).trim() };
}

interface Documents {
  documents: Document[];
  /** What would make a rule load where it was not meant to. */
  errors: Problem[];
  /** What else could not be read, or keeps an agent from using a skill. */
  problems: Problem[];
}

export function readDocuments(packDir: string): Documents {
  const found: Omit<Documents, 'documents'> = { errors: [], problems: [] };
  const { errors, problems } = found;
  const limited = collectProblem(errors, () => limitedRules(packDir)) ?? [];
  const top = realPath(packDir);
  const seen = new Set<string>();
  const isOwn = (file: string): boolean => {
    if (isInside(top, realPath(file))) return true;
    const message = 'This link leads out of the pack, so it was not read.';
    problems.push({ message, next: 'Put a copy in its place.', source: { file } });
    return false;
  };
  // `NONE.md` only records that a folder is empty on purpose.
  const markdownIn = (file: string): string[] => {
    if (!isDirectory(file)) return file.endsWith('.md') && path.basename(file) !== 'NONE.md' ? [file] : [];
    if (seen.has(realPath(file)) || !isOwn(file)) return [];
    seen.add(realPath(file));
    return namesIn(file).flatMap((name) => markdownIn(path.join(file, name)));
  };
  const inPack = (...parts: string[]): string => path.join(packDir, ...parts);
  const files: [Document['kind'], string[]][] = [
    ['instructions', [inPack('CLAUDE.md')]],
    ['rule', markdownIn(inPack('rules'))],
    ['skill', namesIn(inPack('skills')).map((name) => inPack('skills', name, 'SKILL.md'))],
    ['agent', markdownIn(inPack('agents'))],
  ];
  const documents = files.flatMap(([kind, list]) =>
    list
      .filter((file) => isFile(file) && isOwn(file))
      .flatMap((file) => collectProblem(problems, () => readDocument(kind, packDir, file, found)) ?? [])
      .map((document) => {
        const limits = limited.filter(({ file }) => isInside(file, document.path));
        return { ...document, repos: unique(limits.flatMap(({ repos }) => repos)) };
      }),
  );
  return { documents, ...found };
}

/** Cursor's and Copilot's words for `paths`. */
const FOREIGN_PATHS = ['globs', 'applyTo'];

function readFrontMatter(kind: Document['kind'], file: string, content: string): z.infer<typeof frontMatterSchema> {
  const { yaml: typed, body } = splitFrontMatter(content);
  // The blank line stands for the opening `---`, so that lines are named as in the file.
  const yaml = parseYaml(file, `\n${typed.trimEnd()}`);
  const front = parseFile(yaml, frontMatterSchema, []);
  if (kind !== 'rule' || front.paths) return front;
  const typo = keysInOrder(yaml, []).find(
    (key) => isNearMiss(key, 'paths') || (FOREIGN_PATHS.includes(key) && valueAt(yaml.text, [key])),
  );
  if (typo) {
    const message = `deck does not read the key "${typo}", so this rule would load for every file.`;
    throw new DeckError('invalid_file', message, 'Did you mean "paths"?', yaml.sourceOf([typo]));
  }
  if (!/^([-–—]+[ \t]*\n(\w+:.*\n|\n)*)?paths:/.test(body)) return front;
  const next = 'Begin the file with a line of "---", and put another below the keys.';
  const message = '"paths" stands outside the front matter, so this rule would load for every file.';
  throw new DeckError('invalid_file', message, next, {
    file,
    line: content.split(/\r\n?|\n/).findIndex((line) => /^paths:/.test(line)) + 1,
  });
}

function readDocument(
  kind: Document['kind'],
  packDir: string,
  file: string,
  { errors, problems }: Omit<Documents, 'documents'>,
): Omit<Document, 'repos'> {
  const content = readText(file) ?? '';
  const { yaml, body } = splitFrontMatter(content);
  const mayBeLimited = kind === 'rule' && (!yaml || /pa?[th]|glob|applyTo|\*/i.test(yaml));
  const read = collectProblem(mayBeLimited ? errors : problems, () => readFrontMatter(kind, file, content));
  const front = read ?? {};
  const place = { kind, path: path.relative(packDir, file), source: { file } };
  if (kind === 'skill' || kind === 'agent') {
    // Until it is used, an agent sees only its name and what it is for.
    const title = kind === 'skill' ? path.basename(path.dirname(file)) : (front.name ?? path.basename(file, '.md'));
    const about = [front.description, front.when_to_use].filter(Boolean).join(' ').trim();
    if (kind === 'skill' && read) problems.push(...skillProblems(title, about, file));
    return { ...place, title, text: about, paths: [], always_on_chars: [...title, ...about].length };
  }
  const [heading = '', title = path.basename(file, '.md')] = /^#+ +(.*\S)\s*/.exec(body) ?? [];
  const paths = kind === 'rule' ? (front.paths ?? []) : [];
  return {
    ...place,
    title,
    text: body.slice(heading.length),
    paths,
    always_on_chars: paths.length > 0 ? 0 : [...body].length,
  };
}

/** The Agent Skills format allows a name of 64 characters, and a mount adds `deck-` to it. */
function skillProblems(folder: string, description: string, file: string): Problem[] {
  const misnamed = {
    message: `Some agents skip a skill named "${folder}".`,
    next: 'Name its folder with up to 59 lower-case letters, digits and single hyphens.',
  };
  const bare = {
    message: 'Some agents skip a skill that has no description.',
    next: 'Add "description:" to its front matter.',
  };
  const isNamedWell = folder.length <= 59 && /^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u.test(folder);
  return [...(isNamedWell ? [] : [misnamed]), ...(description ? [] : [bare])].map((each) => ({
    ...each,
    source: { file },
  }));
}
