import path from 'node:path';
import { globSync } from 'tinyglobby';
import * as z from 'zod';
import type { Knowledge } from '@/lib/engine/knowledge';
import { readDocuments } from '@/lib/engine/packs/documents';
import { readPacks } from '@/lib/engine/packs/load';
import { ASK } from '@/lib/engine/packs/toggles';
import { isChosen, Toggles, toggleContextOf, togglesInForce } from '@/lib/engine/toggles/resolve';
import { isOffServer } from '@/lib/engine/workspace/location';
import { isDirectory, readText } from '@/lib/system/files';
import { collectProblem, type Problem, sourceSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import type { ConsultationView } from './consultation';

/** Something that may have settled a question already. */
export const passageSchema = z.object({
  kind: z.enum(['answer', 'fact', 'open_question', 'toggle', 'rule', 'instructions', 'decision']),
  title: z.string(),
  text: z.string(),
  /** A consultation's or a toggle's. */
  id: z.string().nullable(),
  source: sourceSchema.nullable(),
});
type Passage = z.infer<typeof passageSchema> & {
  /** Searched, and not shown. */
  also?: string;
};

/** Read anew for each search, so an edit counts at once. What cannot be read goes to `problems`, and hides nothing else. */
export function passagesOf(
  knowledge: Knowledge,
  consultations: readonly ConsultationView[],
  task: string | undefined,
  problems: Problem[],
): Passage[] {
  const parts = [
    () => togglePassages(knowledge, task),
    () => rulePassages(knowledge, problems),
    () => documentPassages(knowledge, problems),
  ];
  return [...consultations.map(fromConsultation), ...parts.flatMap((read) => collectProblem(problems, read) ?? [])];
}

function fromConsultation({
  id,
  kind,
  state,
  question,
  answer,
  context,
  decision,
  options,
  source,
}: ConsultationView): Passage {
  const also = [context, decision, ...options].join(' ');
  if (kind === 'fact') return { kind, id, title: question, text: `Verified at ${source}`, source: null, also };
  return {
    kind: answer === null ? 'open_question' : 'answer',
    id,
    title: question,
    // Nobody should take the agent's own word for a person's.
    text: state === 'decided' ? `Decided by the agent: ${answer}` : (answer ?? ''),
    source: null,
    also,
  };
}

function togglePassages(knowledge: Knowledge, task: string | undefined): Passage[] {
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge, task));
  return togglesInForce(toggles, knowledge.graph.names).flatMap((setting): Passage[] => {
    const { id, value, source, reason, at } = setting;
    const toggle = toggles.catalog.toggles.get(id);
    // A pack's own default is the team's word too; the core's is nobody's.
    const isDecided =
      isChosen(setting) || (toggle?.declarations.length ?? 0) > 1 || toggle?.declarations[0]?.pack !== 'core';
    if (!toggle || !isDecided || value === ASK) return [];
    const also = [id, toggle.summary, toggle.rationale, toggle.question?.text].join(' ');
    return [
      {
        kind: 'toggle',
        id,
        title: toggle.title,
        text: `${value}, from ${source}${reason ? `: ${reason}` : ''}`,
        source: at,
        also,
      },
    ];
  });
}

function rulePassages(knowledge: Knowledge, problems: Problem[]): Passage[] {
  return knowledge.part(readPacks).packs.flatMap(({ dir }) => {
    const read = readDocuments(dir);
    problems.push(...read.problems);
    return read.documents
      .filter(({ kind }) => kind === 'rule')
      .map(({ title, text, source }): Passage => ({ kind: 'rule', id: null, title, text, source }));
  });
}

function documentPassages({ workspace }: Knowledge, problems: Problem[]): Passage[] {
  const { root, repos, declared, descriptor } = workspace;
  const instructions = unique([root, ...[...repos.values()].flatMap(({ dir }) => dir ?? [])]).map((dir) =>
    path.join(dir, 'AGENTS.md'),
  );
  const decisions = declared.decisions.flatMap((given, index) => {
    const cwd = workspace.resolve(given);
    if (isDirectory(cwd))
      return globSync('**/*.{md,markdown,txt,rst,adoc}', {
        cwd,
        absolute: true,
        ignore: ['**/node_modules/**'],
      }).sort();
    problems.push({
      ...(isOffServer(workspace, cwd)
        ? {
            message: `The decision folder ${given} is outside the collection, so this server did not search it.`,
            next: 'Move it into the collection.',
          }
        : { message: `The decision folder ${given} does not exist.`, next: 'Clone it, or correct the path.' }),
      source: descriptor.sourceOf(['decisions', index]),
    });
    return [];
  });
  const read = (kind: Passage['kind']) => (file: string) =>
    collectProblem(problems, () => paragraphs(kind, file)) ?? [];
  return [...instructions.flatMap(read('instructions')), ...decisions.flatMap(read('decision'))];
}

/** Each paragraph or list item, under its heading and with its line. */
function paragraphs(kind: Passage['kind'], file: string): Passage[] {
  const passages: Passage[] = [];
  const headings: string[] = [];
  let current: Passage | null = null;
  for (const [index, line] of (readText(file) ?? '').split(/\r?\n/).entries()) {
    const [, hashes, heading] = line.match(/^(#{1,6})\s+(.+)/) ?? [];
    if (hashes && heading) headings.splice(hashes.length - 1, headings.length, heading);
    if (heading || !line.trim()) current = null;
    else if (current && !/^([-*+]|\d+\.)\s/.test(line)) current.text += ` ${line.trim()}`;
    else {
      current = {
        kind,
        id: null,
        title: headings.join(' › ') || path.basename(file),
        text: line.trim(),
        source: { file, line: index + 1 },
      };
      passages.push(current);
    }
  }
  return passages;
}
