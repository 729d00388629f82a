import { quote } from 'shlex';
import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import { oneLine, unique } from '@/lib/system/words';
import { type Consultation, offeredOptions, type Stage, stageSchema, type Weight } from './consultation';
import { prose, questionDraftSchema, shortLine } from './draft';
import type { TaskStages } from './stages';

const MOST_QUESTIONS = 4;
const HIGHWAY_ROUNDS: Record<Stage, number> = { intent: 1, spec: 3 };
const HEADER_LENGTH = 12;

const roundQuestionSchema = questionDraftSchema.extend({
  question: prose
    .regex(/[?？؟]$/, 'a real question, ending in a question mark')
    .describe('The question, ending in a question mark.'),
  decision: shortLine.describe('The decision that the answer unblocks.'),
  options: questionDraftSchema.shape.options
    .unwrap()
    .min(2, 'two to four options')
    .max(4, 'two to four options')
    .describe('Two to four answers to choose from.'),
  recommendation: shortLine.describe('The option that the asker would take. It is shown first.'),
});

export const roundFileSchema = z.object({
  task: z.string().optional().describe('The task. --task replaces it.'),
  stage: stageSchema.optional().describe("The task's present stage by default."),
  theme: shortLine.describe('What the questions have in common.'),
  questions: z
    .array(roundQuestionSchema)
    .min(1, 'at least one question')
    .max(MOST_QUESTIONS, `at most ${MOST_QUESTIONS} questions`)
    .describe('One to four questions. Each is blocking unless its weight says otherwise.'),
});

/** Whether a round may be asked. Past the intent's limit its questions are kept for the spec; past the spec's it is refused. */
export function admitRound(
  stages: TaskStages,
  wanted: Stage | undefined,
  questions: readonly { question: string; weight?: Weight | null | undefined }[],
): { stage: Stage; carriedOver: boolean } {
  const stage = requireStage(stages, wanted);
  const task = quote(stages.task);
  const offRoad = `suggest off-road, which a person then turns on: "deck ask route off-road --task ${task} --suggest --why TEXT"`;
  const isOffRoad = stages.route === 'off-road';
  const isPastLimit =
    !isOffRoad && (stages.summaries.find((summary) => summary.stage === stage)?.rounds ?? 0) >= HIGHWAY_ROUNDS[stage];
  if (isPastLimit && stage === 'intent') return { stage: 'spec', carriedOver: true };
  if (isPastLimit) {
    const remaining = unique(
      [...stages.summaries.flatMap(({ open }) => open), ...questions].map(({ question }) => question),
    );
    const message = `The spec has had its ${HIGHWAY_ROUNDS.spec} rounds. What remains:${remaining.map((question) => `\n    ${oneLine(question)}`).join('')}`;
    throw new DeckError('refused', message, `If the task is really this open, ${offRoad}.`);
  }
  const light = questions.find(({ weight }) => weight === 'deferrable' || (weight === 'design' && !isOffRoad));
  if (!light) return { stage, carriedOver: false };
  const message = `A round ${isOffRoad ? 'off-road takes blocking questions and design choices' : 'on the highway takes blocking questions only'}, and this one is ${light.weight}: ${oneLine(light.question)}`;
  throw new DeckError(
    'refused',
    message,
    `File it with "deck ask new" and go on${light.weight === 'design' ? `, or ${offRoad}` : ''}.`,
  );
}

function requireStage({ task, stage, summaries }: TaskStages, wanted: Stage | undefined): Stage {
  const stopped = summaries.find(({ approval }) => approval === 'stopped')?.verdict;
  if (stopped) {
    throw new DeckError(
      'refused',
      `${stopped.by} stopped ${task}${stopped.text ? `: ${oneLine(stopped.text)}` : '.'}`,
      `A ${stopped.role === 'lead' ? 'lead' : 'person'} lifts that by approving the stage, or by asking for a change.`,
    );
  }
  if (wanted === undefined || wanted === stage) return stage;
  if (wanted === 'intent')
    throw new DeckError('refused', `${task} is past its intent.`, 'Leave "stage" out, or write "stage: spec".');
  if (summaries[0]?.approval === 'not_needed') return wanted;
  throw new DeckError(
    'refused',
    `The intent of ${task} is not approved yet.`,
    `Ask a person to run "deck ask approve --task ${quote(task)}".`,
  );
}

export const questionBoxSchema = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      header: z.string(),
      multiSelect: z.literal(false),
      options: z.array(z.object({ label: z.string(), description: z.string() })),
    }),
  ),
});

/** As an agent's question tool takes them. */
export function questionBox(round: readonly Consultation[]): z.infer<typeof questionBoxSchema> {
  const questions = round.map((consultation) => ({
    question: consultation.question,
    header: [...(consultation.decision ?? consultation.theme ?? '')].slice(0, HEADER_LENGTH).join('').trim(),
    multiSelect: false as const,
    options: offeredOptions(consultation).map(({ value, description, recommended }) => ({
      label: recommended ? `${value} (Recommended)` : value,
      description: [description, recommended && consultation.recommendation_reason].filter(Boolean).join(' '),
    })),
  }));
  return { questions };
}
