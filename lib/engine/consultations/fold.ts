import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { mergeGates } from '@/lib/engine/packs/gates';
import { gatesFileSchema } from '@/lib/engine/packs/schemas/gates';
import { catalogFileSchema } from '@/lib/engine/packs/schemas/toggles';
import { ASK, ladderOf, readCatalog } from '@/lib/engine/packs/toggles';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { DeckError } from '@/lib/system/errors';
import { type PlannedFile, planEdits, planText } from '@/lib/system/file-plan';
import { digest } from '@/lib/system/names';
import { unknownName } from '@/lib/system/nearest';
import { listOf, oneLine } from '@/lib/system/words';
import { readYaml, valueAt } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import type { Consultation } from './consultation';
import { prose, shortLine } from './draft';

export const foldKindSchema = z.enum(['rule', 'toggle', 'gate']);

export const foldRequestSchema = z.object({
  as: foldKindSchema,
  title: shortLine.optional(),
  paths: z.array(shortLine).default([]),
  text: prose.optional(),
  command: prose.optional(),
  from_level: z.string().optional(),
  /** The gate's or the toggle's id, or the rule's file name. */
  name: z
    .string()
    .regex(/^[a-z][a-z0-9_-]{0,63}$/, 'an id has lower-case letters, digits, "_" and "-"')
    .optional(),
  values: z.array(shortLine).optional(),
  impact: z.record(z.string(), prose).default({}),
  group: z.string().optional(),
  default: shortLine.optional(),
  header: shortLine.max(12, 'a header has at most 12 characters').optional(),
});
type FoldRequest = z.output<typeof foldRequestSchema>;
type Answered = Consultation & { answer: string };

interface FoldPlan {
  planned: PlannedFile;
  /** From the top of the pack: `rules/x.md` or `config/gates.yaml#id`. */
  place: string;
}

const missingFlagError = (what: string, flag: string): DeckError =>
  new DeckError('invalid_input', `${what}.`, `Give it with ${flag}.`);

/** Every text goes in as a YAML value or as a rule's body, so no answer can become a key, front matter or a comment's end. */
export function planFold(
  knowledge: Knowledge,
  consultation: Answered,
  packDir: string,
  request: FoldRequest,
): FoldPlan {
  const title = request.title ?? consultation.decision ?? oneLine(consultation.question).slice(0, 120);
  const words = title
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .match(/[a-z][a-z0-9]*/g) ?? ['answer', digest(title).slice(0, 6)];
  const name =
    request.name ??
    words
      .slice(0, 6)
      .join(request.as === 'toggle' ? '_' : '-')
      .slice(0, 64);
  return { rule: planRule, toggle: planToggle, gate: planGate }[request.as]({
    knowledge,
    consultation,
    packDir,
    request,
    title,
    name,
  });
}

interface FoldInput {
  knowledge: Knowledge;
  consultation: Answered;
  packDir: string;
  request: FoldRequest;
  title: string;
  name: string;
}

/** A fold that was killed may have written its entry and not recorded it. The same fold again then only records it. */
const isUnrecorded = ({ folded }: Consultation, place: string): boolean => !folded.some(({ file }) => file === place);

function planAppend(
  consultation: Consultation,
  file: string,
  list: 'gate' | 'toggle',
  value: { id: string },
  isTaken: boolean,
): FoldPlan {
  const place = `config/${list}s.yaml#${value.id}`;
  if (!isTaken) return { planned: planEdits(file, [{ append: [`${list}s`], value }]), place };
  const last = [valueAt(readYaml(file).typed, [`${list}s`])].flat().at(-1);
  if (isDeepStrictEqual(last, value) && isUnrecorded(consultation, place))
    return { planned: planText(file, ''), place };
  throw new DeckError('conflict', `There is a ${list} "${value.id}" already.`, 'Choose another id with --gate-id.');
}

function planRule({ consultation, packDir, request, title, name }: FoldInput): FoldPlan {
  const { id, question, answer, answered_by } = consultation;
  if (request.paths.length === 0) throw missingFlagError('A rule needs the files that it is about', '--paths GLOB');
  const front = stringify({ paths: request.paths, consultation: id }, { lineWidth: 0 });
  const origin = `From the answer${answered_by ? ` of ${oneLine(answered_by)}` : ''} to: ${oneLine(question)}`;
  const place = `rules/${name}.md`;
  const text = `---\n${front}---\n\n# ${title}\n\n${request.text ?? answer}\n\n${origin}\n`;
  const planned = planText(path.join(packDir, place), text);
  if (planned.before !== null && !(planned.before === text && isUnrecorded(consultation, place))) {
    const next = 'Choose another id with --gate-id.';
    throw new DeckError('conflict', `The rule "${name}" exists already.`, next, { file: planned.file });
  }
  return { planned, place };
}

function planGate({ knowledge, consultation, packDir, request, title, name }: FoldInput): FoldPlan {
  if (!request.command) throw missingFlagError('A gate needs a command', '--command');
  const ladder = ladderOf(knowledge.part(readCatalog));
  const from_level = request.from_level ?? ladder[0] ?? '';
  if (!ladder.includes(from_level)) throw unknownName('level', from_level, ladder);
  const file = configFile(packDir, 'gates');
  const taken = [...knowledge.part(mergeGates).gates, ...parseFile(readYaml(file), gatesFileSchema, []).gates];
  const isTaken = taken.some(({ id }) => id === name);
  const value = { id: name, title, from_level, per_repo: request.command, consultation: consultation.id };
  return planAppend(consultation, file, 'gate', value, isTaken);
}

function planToggle({ knowledge, consultation, packDir, request, title, name }: FoldInput): FoldPlan {
  const catalog = knowledge.part(readCatalog);
  const file = configFile(packDir, 'toggles');
  const own = parseFile(readYaml(file), catalogFileSchema, []);
  const id = name.replaceAll('-', '_');
  const isTaken = catalog.toggles.has(id) || own.toggles.some((each) => each.id === id);
  const groups = [...catalog.groups.keys(), ...Object.keys(own.groups)];
  if (!request.group) throw missingFlagError(`A toggle needs a group, one of ${groups.join(', ')}`, '--group');
  if (!groups.includes(request.group)) throw unknownName('group', request.group, groups);
  const values = [...new Set(request.values ?? consultation.options)];
  if (values.length < 2 || values.includes(ASK))
    throw missingFlagError(`A toggle needs two values at least, and "${ASK}" is none`, '--values a,b');
  if (request.header && values.length > 4)
    throw new DeckError(
      'invalid_input',
      'A question offers four values at most.',
      'Leave out --header, or some values.',
    );
  for (const value of Object.keys(request.impact))
    if (!values.includes(value)) throw unknownName('value', value, values);
  const impact = new Map(Object.entries({ ...consultation.descriptions, ...request.impact }));
  const bare = values.filter((value) => !impact.has(value));
  if (bare.length > 0)
    throw missingFlagError(`Each value needs its consequence, and ${listOf(bare)} has none`, '--impact VALUE=TEXT');
  const chosen = request.default ?? valueNamedIn(consultation.answer, values);
  if (!values.includes(chosen)) throw unknownName('value', chosen, values);
  const asking = request.header
    ? {
        stage: ['plan'],
        question: {
          header: request.header,
          text: oneLine(consultation.question),
          options: values.map((value) => ({ value })),
        },
      }
    : { askable: false };
  const rationale = `${oneLine(consultation.question)} The answer was: ${oneLine(consultation.answer)}`;
  const consequences = Object.fromEntries(values.map((value) => [value, impact.get(value)]));
  const value = {
    id,
    group: request.group,
    title,
    rationale,
    values,
    default: chosen,
    impact: consequences,
    ...asking,
    consultation: consultation.id,
  };
  return planAppend(consultation, file, 'toggle', value, isTaken);
}

/** Whole words, in any case: "Retry, then give up." names `retry`, and not `retry-later`. */
export function valuesNamedIn(answer: string, values: readonly string[]): string[] {
  const spaced = (text: string): string =>
    ` ${
      text
        .toLowerCase()
        .match(/[\p{L}\p{N}]+(?:[_-][\p{L}\p{N}]+)*/gu)
        ?.join(' ') ?? text
    } `;
  const named = values.filter((value) => spaced(answer).includes(spaced(value)));
  // "retry later" holds "retry", and only the longer was meant, unless the shorter stands alone as well.
  return named.filter(
    (value) =>
      !named.some(
        (longer) =>
          longer !== value &&
          spaced(longer).includes(spaced(value)) &&
          !spaced(answer).replaceAll(spaced(longer), ' ').includes(spaced(value)),
      ),
  );
}

/** "Do not keep them" names `keep`, and means the opposite. */
function isDenied(value: string, answer: string): boolean {
  const denials = (text: string): number =>
    text.match(/\b(not|no|never|cannot|without|avoid)\b|n['’]t\b/gi)?.length ?? 0;
  return answer
    .split(/[,;:.!\n]\s/)
    .some((clause) => valuesNamedIn(clause, [value]).length > 0 && denials(clause) > denials(value));
}

function valueNamedIn(answer: string, values: readonly string[]): string {
  const [only, ...more] = valuesNamedIn(answer, values);
  if (only !== undefined && more.length === 0) {
    if (!isDenied(only, answer)) return only;
    throw missingFlagError(`The answer may speak against "${only}", so the default is unclear`, '--default');
  }
  throw missingFlagError(
    `The answer names ${only === undefined ? 'none' : 'several'} of the values, so the default is unclear`,
    '--default',
  );
}

export const suggestionSchema = z.object({ as: foldKindSchema, why: z.string() });

/** A hint from the answer's shape. deck never folds by itself. */
export function suggestFold({ kind, answer, options, folded }: Consultation): z.infer<typeof suggestionSchema> | null {
  if (answer === null || kind === 'fact' || folded.length > 0) return null;
  if (/`[\w./-]+ [^`]+`|`\.?\/[^`]+`/.test(answer))
    return { as: 'gate', why: 'the answer names a command, which can pass or fail' };
  if (options.length > 1 && valuesNamedIn(answer, options).length > 0)
    return { as: 'toggle', why: 'it picks one of several defensible options' };
  return { as: 'rule', why: 'it reads as something to keep to, which no command checks' };
}
