import path from 'node:path';
import * as z from 'zod';
import { isDirectory, isFile, isInside, namesIn, readText, realPath } from '@/lib/system/files';
import { collectProblem, type Problem, sourceSchema } from '@/lib/system/problems';
import { parseYaml } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';

/** Something in a pack that is written for an agent to read. */
export const documentSchema = z.object({
  kind: z.enum(['rule', 'instructions', 'skill', 'agent']),
  /** From the top of the pack. */
  path: z.string(),
  title: z.string(),
  /** A rule's text, or the description of a skill or an agent. */
  text: z.string(),
  paths: z.array(z.string()),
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
export const FRONT_MATTER = /^\ufeff?---[ \t]*(?:\r\n?|\n)(.*?[\r\n])??---[ \t]*(?:\r\n?|\n|$)/s;

export function splitFrontMatter(text: string): { yaml: string; body: string } {
  const content = text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
  const [head = '', yaml = ''] = FRONT_MATTER.exec(content) ?? [];
  return { yaml, body: content.slice(head.length).trim() };
}

export function readDocuments(packDir: string): { documents: Document[]; problems: Problem[] } {
  const problems: Problem[] = [];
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
      .flatMap((file) => collectProblem(problems, () => readDocument(kind, packDir, file, problems)) ?? []),
  );
  return { documents, problems };
}

function readDocument(kind: Document['kind'], packDir: string, file: string, problems: Problem[]): Document {
  const { yaml, body } = splitFrontMatter(readText(file) ?? '');
  // The blank line stands for the opening `---`, so that lines are named as in the file.
  const front =
    collectProblem(problems, () => parseFile(parseYaml(file, `\n${yaml}`), frontMatterSchema, problems)) ?? {};
  const place = { kind, path: path.relative(packDir, file), source: { file } };
  if (kind === 'skill' || kind === 'agent') {
    // Until it is used, an agent sees only its name and what it is for.
    const title = kind === 'skill' ? path.basename(path.dirname(file)) : (front.name ?? path.basename(file, '.md'));
    const about = [front.description, front.when_to_use].filter(Boolean).join(' ').trim();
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
