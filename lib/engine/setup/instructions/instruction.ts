import * as z from 'zod';
import { splitFrontMatter } from '@/lib/engine/packs/documents';
import { readText } from '@/lib/system/files';
import { parseYaml } from '@/lib/system/yaml-read';
import { field, parseFile } from '@/lib/system/yaml-schema';
import type { InstructionSource } from './sources';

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
