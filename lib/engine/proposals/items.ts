import { stringify } from 'yaml';
import * as z from 'zod';
import { confidenceSchema } from '@/lib/engine/advisors/run';
import { digest } from '@/lib/system/names';
import { oneLine } from '@/lib/system/words';
import type { Impacts, Lessons, PackDraft, Proposal } from './proposal';

export const proposalItemSchema = z.object({
  /** Such as `rule:2`. */
  id: z.string(),
  kind: z.enum(['edge', 'coupling', 'gate', 'rule', 'skill', 'agent', 'toggle', 'question', 'unsure']),
  title: z.string(),
  text: z.string(),
  evidence: z.string(),
  /** Null for a question, which claims nothing. */
  confidence: confidenceSchema.nullable(),
});

/** What applying an item does. A toggle has none: a person places it. */
export type Effect =
  | { edge: { from: string; to: string; couple: boolean } }
  | { file: string; content: string }
  | { gate: { id: string; title: string; from_level: string; per_repo: string } }
  | { question: { question: string; context: string; options: string[] } }
  | null;

export type ProposalItem = z.infer<typeof proposalItemSchema> & { effect: Effect };
type Unnumbered = Omit<ProposalItem, 'id'>;
type Confidence = z.infer<typeof confidenceSchema>;

/** Weakest first. */
export const CONFIDENCES = confidenceSchema.options.toReversed();
const weaker = (a: Confidence, b: Confidence): Confidence => (CONFIDENCES.indexOf(a) < CONFIDENCES.indexOf(b) ? a : b);

/** A model's name for something becomes a file's name, so it keeps only letters and digits. */
const slugOf = (given: string): string =>
  given
    .replace(/\.md$/, '')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-')
    .slice(0, 60) ?? digest(given).slice(0, 8);

/** Values go through YAML, so no text can add a key. */
const markdown = (front: object | null, ...blocks: (string | null | undefined)[]): string =>
  `${[front && `---\n${stringify(front, { lineWidth: 0 })}---`, ...blocks].filter(Boolean).join('\n\n')}\n`;

export function itemsOf(given: Proposal): ProposalItem[] {
  const unsure = given.proposal.unsure.map((note) => ({ ...questionItem(note, '', '', []), kind: 'unsure' as const }));
  const counts = new Map<string, number>();
  return [...proposedItems(given), ...unsure].map((item) => {
    counts.set(item.kind, (counts.get(item.kind) ?? 0) + 1);
    return { id: `${item.kind}:${counts.get(item.kind)}`, ...item };
  });
}

function proposedItems({ kind, proposal }: Proposal): Unnumbered[] {
  if (kind === 'impacts') return edgeItems(proposal);
  if (kind === 'pack') return packItems(proposal);
  return kind === 'lessons' ? lessonItems(proposal) : [];
}

/** What a floor selects. Questions come along; an unsure note becomes one only when it is named. */
export const meetsConfidence = (
  { kind, confidence }: Pick<ProposalItem, 'kind' | 'confidence'>,
  floor: Confidence,
): boolean => (confidence === null ? kind === 'question' : weaker(confidence, floor) === floor);

function edgeItems({ edges, couplings }: Impacts): Unnumbered[] {
  const link = (from: string, to: string, couple: boolean, evidence: string[], confidence: Confidence): Unnumbered => ({
    kind: couple ? 'coupling' : 'edge',
    title: couple ? `${from} and ${to} are coupled` : `${from} impacts ${to}`,
    text: '',
    evidence: [...new Set(evidence)].join('\n\n'),
    confidence,
    effect: { edge: { from, to, couple } },
  });
  return [
    ...edges.flatMap(({ from, to, why, confidence }, index) => {
      // Each breaking the other is a coupling, not a cycle.
      const back = edges.find((other) => other.from === to && other.to === from && from !== to);
      if (!back) return [link(from, to, false, [why], confidence)];
      return edges.indexOf(back) > index
        ? [link(from, to, true, [why, back.why], weaker(confidence, back.confidence))]
        : [];
    }),
    ...couplings.map(({ a, b, why_a_to_b, why_b_to_a, confidence }) =>
      link(a, b, true, [why_a_to_b, why_b_to_a], confidence),
    ),
  ];
}

function questionItem(asked: string, context: string, evidence: string, options: string[]): Unnumbered {
  const background = [
    context,
    evidence && `Evidence: ${evidence}`,
    'This question comes from a draft that a person applied.',
  ];
  return {
    kind: 'question',
    title: asked,
    text: context,
    evidence,
    confidence: null,
    effect: { question: { question: asked, context: background.filter(Boolean).join('\n\n'), options } },
  };
}

function ruleItem(name: string, paths: string[], text: string, evidence: string, confidence: Confidence): Unnumbered {
  const content = markdown(paths.length > 0 ? { paths } : null, `# ${oneLine(name)}`, text, `Evidence: ${evidence}`);
  return {
    kind: 'rule',
    title: name,
    text,
    evidence,
    confidence,
    effect: { file: `rules/${slugOf(name)}.md`, content },
  };
}

const skillFile = (
  name: string,
  title: string,
  description: string,
  ...body: (string | null | undefined)[]
): Effect => ({
  file: `skills/${slugOf(name)}/SKILL.md`,
  content: markdown({ name: slugOf(name), description: oneLine(description) }, `# ${oneLine(title)}`, ...body),
});

function packItems(draft: PackDraft): Unnumbered[] {
  return [
    ...draft.gates.map(
      ({ id, title, from_level, command, evidence, confidence }): Unnumbered => ({
        kind: 'gate',
        title,
        text: command,
        evidence,
        confidence,
        effect: { gate: { id: slugOf(id), title: oneLine(title), from_level, per_repo: command } },
      }),
    ),
    ...draft.rules.map(({ name, paths, consequence, evidence, confidence }) =>
      ruleItem(name, paths, consequence, evidence, confidence),
    ),
    ...draft.skills.map(({ name, title, when_to_use, steps, pitfall, confidence }): Unnumbered => {
      const text = steps.map((step, index) => `${index + 1}. ${oneLine(step.do)}`).join('\n');
      const evidence = steps.map((step) => step.evidence).join('\n');
      return {
        kind: 'skill',
        title,
        text,
        evidence,
        confidence,
        effect: skillFile(name, title, when_to_use, text, pitfall && `Pitfall: ${pitfall}`),
      };
    }),
    ...draft.agents.map(({ name, title, description, why, confidence }): Unnumbered => {
      // Without `tools` a subagent has them all.
      const front = { name: slugOf(name), description: oneLine(description), tools: 'Read, Grep, Glob' };
      const effect = {
        file: `agents/${slugOf(name)}.md`,
        content: markdown(front, `# ${oneLine(title)}`, description, why),
      };
      return { kind: 'agent', title, text: description, evidence: why, confidence, effect };
    }),
    ...draft.toggles.map(({ title, summary, values, defends, rationale, confidence }): Unnumbered => {
      const text = [summary, ...values.map((value) => `${value}: ${defends?.[value] ?? ''}`)].join('\n');
      return { kind: 'toggle', title, text, evidence: rationale, confidence, effect: null };
    }),
    ...draft.questions.map((each) => questionItem(each.question, each.context, each.evidence, each.options)),
  ];
}

function lessonItems(draft: Lessons): Unnumbered[] {
  return draft.lessons.map(({ kind, name, text, paths, evidence, confidence }) => {
    if (kind === 'rule') return ruleItem(name, paths, text, evidence, confidence);
    if (kind === 'skill')
      return { kind, title: name, text, evidence, confidence, effect: skillFile(name, name, text.slice(0, 200), text) };
    // Prose is neither a command nor a set of values, so a person is asked.
    return { ...questionItem(`Should "${oneLine(name)}" become a ${kind}?`, text, evidence, []), confidence };
  });
}

/** A toggle that the model could not explain means that it took its own doubt for the team's choice. */
export function problemWithToggles({ toggles, questions, unsure }: PackDraft): string | null {
  const doubts = [...questions.map((each) => each.question), ...unsure].map((doubt) => doubt.toLowerCase());
  for (const { id, title, values, defends } of toggles) {
    const bare = defends && values.find((value) => !Object.hasOwn(defends, value) || !defends[value]?.trim());
    if (new Set(values).size < 2) return `The toggle ${id} has fewer than two values.`;
    if (bare !== undefined) return `The toggle ${id} does not defend its value "${bare}".`;
    const mentionsIt = (doubt: string): boolean =>
      doubt.split(/[^\w]+/).includes(id.toLowerCase()) || (title !== '' && doubt.includes(title.toLowerCase()));
    if (doubts.some(mentionsIt)) return `The toggle ${id} is also a question, or a note of doubt.`;
  }
  return null;
}
