import path from 'node:path';
import { type PlannedFile, planEdited, planText } from '@/lib/system/file-plan';
import { readText } from '@/lib/system/files';
import { schemaText } from './generate';
import { type FileKind, kindOf } from './kinds';

const FOLDER = '.schemas';
const SCHEMA_LINE = /^(# *yaml-language-server: *\$schema=)(.*)$/m;
const IN_COLLECTION = /^(.*)\/(?:_workspaces\/[^/]+\/[^/]+|_repos(?:\/[^/]+){1,2})$/s;

/** A copy travels in git with the file: one for a collection, else one in the pack or beside the file. */
function copyFor(file: string, { name }: FileKind): string {
  const owner = path.dirname(file).replace(/\/(config|templates\/workspace)$/, '');
  return path.join(IN_COLLECTION.exec(owner)?.[1] ?? owner, FOLDER, `${name}.json`);
}

/** The text with a line that points an editor to the copy; null when it names a schema of the team's own. */
function linked(file: string, text: string, kind: FileKind): string | null {
  const relative = path.relative(path.dirname(file), copyFor(file, kind));
  const target = relative.startsWith('../') ? relative : `./${relative}`;
  const named = SCHEMA_LINE.exec(text)?.[2]?.trim();
  if (named === undefined) {
    const line = `# yaml-language-server: $schema=${target}${text.includes('\r\n') ? '\r\n' : '\n'}`;
    return line + text;
  }
  const isOurs = new RegExp(`^(\\.\\.?/)*\\.?schemas/${kind.name}\\.json$`).test(named);
  return isOurs ? text.replace(SCHEMA_LINE, (_, start: string) => start + target) : null;
}

/** Gives each YAML file that a plan writes anew its schema line, and adds the copies that are not there yet. */
export function withSchemas(files: readonly PlannedFile[]): PlannedFile[] {
  const copies = new Map<string, FileKind>();
  const placed = files.map((planned): PlannedFile => {
    const kind = ['created', 'overwritten'].includes(planned.change) ? kindOf(planned.file) : undefined;
    const after = kind && linked(planned.file, planned.after, kind);
    if (!kind || !after) return planned;
    copies.set(copyFor(planned.file, kind), kind);
    return { ...planned, after, change: after === planned.before ? 'kept' : planned.change };
  });
  const planned = [...copies].map(([copy, kind]) => planText(copy, schemaText(kind)));
  return [...placed, ...planned.filter(({ change }) => change === 'created')];
}

/** Gives the files that exist their schema line, and brings the copies up to date. */
export function planSchemas(files: readonly string[]): PlannedFile[] {
  const copies = new Map<string, FileKind>();
  const edits = [...new Set(files)].flatMap((file) => {
    const [kind, text] = [kindOf(file), readText(file)];
    const after = kind && text !== null && linked(file, text, kind);
    if (!kind || !after) return [];
    copies.set(copyFor(file, kind), kind);
    return [planEdited(file, after)];
  });
  return [...edits, ...[...copies].map(([copy, kind]) => planText(copy, schemaText(kind), true))];
}

/** The copies that files name already, and that are absent or differ from this deck's. */
export function staleCopies(files: readonly string[]): PlannedFile[] {
  const naming = files.filter((file) => SCHEMA_LINE.test(readText(file) ?? ''));
  // git may have checked a copy out with CRLF.
  return planSchemas(naming).filter(
    ({ file, before, after }) => !kindOf(file) && before?.replaceAll('\r\n', '\n') !== after,
  );
}
