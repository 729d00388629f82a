import path from 'node:path';
import * as z from 'zod';
import { tasksFileSchema } from '@/lib/engine/board/tasks-file';
import { roundFileSchema } from '@/lib/engine/consultations/rounds';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks, teamPacks } from '@/lib/engine/packs/load';
import { mountFileSchema } from '@/lib/engine/packs/mount-file';
import { ecosystemsFileSchema } from '@/lib/engine/packs/schemas/ecosystems';
import { executorsFileSchema } from '@/lib/engine/packs/schemas/executors';
import { gatesFileSchema } from '@/lib/engine/packs/schemas/gates';
import { patternsFileSchema } from '@/lib/engine/packs/schemas/patterns';
import { pricingFileSchema } from '@/lib/engine/packs/schemas/pricing';
import { catalogFileSchema, choicesFileSchema, profilesFileSchema } from '@/lib/engine/packs/schemas/toggles';
import { sourcesFileSchema } from '@/lib/engine/packs/vendor/sources-file';
import { choicesFile } from '@/lib/engine/toggles/choices';
import { detectSchema } from '@/lib/engine/workspace/pack-detect';
import { descriptorSchema, machineSchema, scopeSchema } from '@/lib/engine/workspace/schema';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { type PlannedFile, planEdited, planText } from '@/lib/system/file-plan';
import { readText } from '@/lib/system/files';
import { templateFile } from './templates';

interface FileKind {
  name: string;
  title: string;
  /** The one that the reader uses. Each of its keys needs a description. */
  schema: z.ZodType;
  /** How the paths of such files end. */
  files: string[];
}

/** Every kind of file that people write. After a change here or to a schema, run `npm run generate`. */
export const FILE_KINDS: readonly FileKind[] = [
  { name: 'gates', title: "A pack's gates", schema: gatesFileSchema, files: ['config/gates.yaml'] },
  {
    name: 'toggles',
    title: "A pack's toggles",
    schema: catalogFileSchema,
    files: ['config/toggles.yaml', 'config/toggles.core.yaml'],
  },
  { name: 'profiles', title: "A pack's profiles", schema: profilesFileSchema, files: ['config/profiles.yaml'] },
  { name: 'detect', title: 'When a pack loads', schema: detectSchema, files: ['config/detect.yaml'] },
  { name: 'ecosystems', title: "A pack's ecosystems", schema: ecosystemsFileSchema, files: ['config/ecosystems.yaml'] },
  { name: 'patterns', title: "A pack's patterns", schema: patternsFileSchema, files: ['config/patterns.yaml'] },
  { name: 'sources', title: 'What a pack vendors', schema: sourcesFileSchema, files: ['config/sources.yaml'] },
  { name: 'mount', title: "A pack's plugin", schema: mountFileSchema, files: ['config/mount.yaml'] },
  {
    name: 'pricing',
    title: 'Prices of models',
    schema: pricingFileSchema,
    files: ['config/pricing.yaml', 'pricing.yaml'],
  },
  { name: 'executors', title: 'The models to consult', schema: executorsFileSchema, files: ['executors.yaml'] },
  { name: 'workspace', title: 'The descriptor', schema: descriptorSchema, files: ['workspace.yaml'] },
  { name: 'round', title: 'A round of questions', schema: roundFileSchema, files: ['round.yaml'] },
  { name: 'machine', title: "One machine's facts", schema: machineSchema, files: ['machine.yaml'] },
  { name: 'board', title: 'A board of tasks', schema: tasksFileSchema, files: ['board.yaml'] },
  { name: 'scope', title: 'A scope', schema: scopeSchema, files: ['scope.yaml'] },
  {
    name: 'choices',
    title: 'Chosen toggle values',
    schema: choicesFileSchema,
    files: ['choices.yaml', 'toggles.yaml'],
  },
];

/** The first match wins, so `config/toggles.yaml` is a catalog and any other `toggles.yaml` holds choices. */
export const kindOf = (file: string): FileKind | undefined =>
  FILE_KINDS.find(({ files }) => files.some((end) => file.endsWith(`/${end}`)));

type Node = z.core.JSONSchema.JSONSchema;
type Child = Node | boolean;

const FLAG_WORDS = '^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$';

/** Draft 7 is the one that every YAML editor knows. */
export function jsonSchemaOf({ schema, title }: FileKind): Record<string, unknown> {
  const { $schema, ...root } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  return { $schema, title: `deck: ${title}`, ...forEditors(root, true) };
}

export const schemaText = (kind: FileKind): string => `${JSON.stringify(jsonSchemaOf(kind), null, 2)}\n`;

/** The reader sees each scalar as text, and an empty key as absent. An editor sees booleans, numbers and nulls. */
function forEditors(node: Node, mayBeEmpty: boolean): Record<string, unknown> {
  const { type, format, default: _, propertyNames, properties, items, anyOf, additionalProperties, ...rest } = node;
  const below = (child: Child, empty: boolean): unknown =>
    typeof child === 'boolean' ? child : forEditors(child, empty);
  const types = [type ?? []].flat().flatMap((each) => (each === 'string' ? scalarTypes(node) : [each]));
  const keys = Object.entries(properties ?? {}).map(([key, child]) => [
    key,
    below(child, !node.required?.includes(key)),
  ]);
  return {
    ...rest,
    ...(type && { type: mayBeEmpty ? [...types, 'null'] : types }),
    ...(format === 'flag' && { pattern: FLAG_WORDS }),
    ...(format === 'uri' && { pattern: '^\\s*[A-Za-z][A-Za-z0-9+.-]*:' }),
    ...(node.enum && mayBeEmpty && { enum: [...node.enum, null] }),
    ...(anyOf && { anyOf: anyOf.map((option) => below(option, mayBeEmpty)) }),
    ...(items && !Array.isArray(items) && { items: below(items, false) }),
    ...(properties && { properties: Object.fromEntries(keys) }),
    ...(additionalProperties !== undefined && { additionalProperties: below(additionalProperties, true) }),
  };
}

function scalarTypes({ format, enum: values }: Node): string[] {
  if (format === 'flag') return ['boolean', 'string'];
  if (format === 'number') return ['number', 'string'];
  return format === 'uri' || values ? ['string'] : ['string', 'number', 'boolean'];
}

const SCHEMAS_FOLDER = '.schemas';
const SCHEMA_LINE = /^(# *yaml-language-server: *\$schema=)(.*)$/m;
const IN_COLLECTION = /^(.*)\/(?:_workspaces\/[^/]+\/[^/]+|_repos(?:\/[^/]+){1,2})$/s;

/** A copy travels in git with the file: one for a collection, else one in the pack or beside the file. */
function schemaCopyFor(file: string, { name }: FileKind): string {
  const owner = path.dirname(file).replace(/\/(config|templates\/workspace)$/, '');
  return path.join(IN_COLLECTION.exec(owner)?.[1] ?? owner, SCHEMAS_FOLDER, `${name}.json`);
}

/** The text with a line that points an editor to the copy; null when it names a schema of the team's own. */
function withSchemaLine(file: string, text: string, kind: FileKind): string | null {
  const relative = path.relative(path.dirname(file), schemaCopyFor(file, kind));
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
    const after = kind && withSchemaLine(planned.file, planned.after, kind);
    if (!kind || !after) return planned;
    copies.set(schemaCopyFor(planned.file, kind), kind);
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
    const after = kind && text !== null && withSchemaLine(file, text, kind);
    if (!kind || !after) return [];
    copies.set(schemaCopyFor(file, kind), kind);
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

export const filesOfPack = (dir: string): string[] => [
  ...FILE_KINDS.flatMap(({ files }) => files.map((file) => path.join(dir, file))),
  templateFile(dir, 'workspace.yaml'),
  templateFile(dir, 'toggles.yaml'),
];

/** Every file of the workspace that could take a schema, whether it exists or not. */
export function filesOfWorkspace(knowledge: Knowledge): string[] {
  const { workspace } = knowledge;
  const { packs, dormant } = knowledge.part(readPacks);
  return [
    workspace.descriptor.file,
    workspace.machine.file,
    teamChoicesFile(workspace),
    choicesFile(workspace, { layer: 'workspace', name: null, team: false }),
    ...teamPacks([...packs, ...dormant]).flatMap(({ dir }) => filesOfPack(dir)),
  ];
}
