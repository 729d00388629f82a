import path from 'node:path';
import { quote } from 'shlex';
import { hasWorkOf } from '@/lib/engine/change/same-work';
import { NO_SESSION } from '@/lib/engine/change/task-names';
import {
  type ConsultationView,
  describeReply,
  isBlocking,
  repliesOf,
  speakerOf,
  versionOf,
  vetoBehindDecision,
} from '@/lib/engine/consultations/consultation';
import { replacedReplies } from '@/lib/engine/consultations/prior-decisions';
import {
  describeApproval,
  describeLifted,
  describeState,
  stagesOf,
  type TaskStages,
} from '@/lib/engine/consultations/stages';
import type { Finding } from '@/lib/engine/verdict/findings';
import type { Blocker, Caveat } from '@/lib/engine/verdict/schema';
import { digest } from '@/lib/system/names';
import { oneLine } from '@/lib/system/words';
import type { BundleFacts } from './facts';
import type { OtherTaskConsultations } from './records';
import type { Bundle } from './schema';

const excerpt = (text: string): string => oneLine(text).slice(0, 200);

const digestOf = (about: unknown): string => digest(JSON.stringify(about));

/** Whether a bundle that has a task's work would have to tell of this. */
export const mayBlockOtherTasks = (consultations: readonly ConsultationView[], stages: TaskStages): boolean =>
  blockersOf(consultations, stages).length > 0 || stages.summaries.some(({ lifted }) => lifted.length > 0);

/** The other tasks whose work this one's change has. */
function tasksSharingWork({ consultations, task, board, reports, runs }: BundleFacts): OtherTaskConsultations[] {
  // Every terminal shares the one session.
  const sessions = [consultations.claimedIn, ...runs.map(({ session }) => session)].flatMap((each) =>
    each && each !== NO_SESSION ? [each] : [],
  );
  const candidate = { task, isOnBoard: board.task !== null, reports: [...reports.values()], sessions };
  return consultations.elsewhere?.filter((other) => hasWorkOf(candidate, other)) ?? [];
}

const filedUnder = (task: string, text: string): string => `${text} (Filed under ${task}, whose work this change has.)`;

function blockersOf(consultations: readonly ConsultationView[], { task, summaries }: TaskStages): Blocker[] {
  const questions = consultations.flatMap((entry): Blocker[] => {
    const { id, state, question, history } = entry;
    const last = history.at(-1);
    const common = { link: { question: id }, inputs: digestOf(versionOf(entry)) };
    const decideCommand = `deck ask decide ${id} TEXT`;
    if (state === 'vetoed' && last) {
      return [
        {
          id: `veto:${id}`,
          kind: 'veto',
          why: `A veto has not been acted on: ${excerpt(question)} ${excerpt(describeReply(last))}`,
          fix: `Have the agent follow it, and record that with "${decideCommand}".`,
          ...common,
        },
      ];
    }
    // A file does not say who typed into it.
    if (last?.role === 'lead' && last.kind !== 'decide' && state === 'answered' && last.text !== entry.answer) {
      const why = `An answer was typed into ${path.basename(entry._path)} over a lead's word: ${excerpt(question)} ${excerpt(describeReply(last))}`;
      const fix = `Have a lead answer it, on its page or with "deck ask resolve ${id} TEXT".`;
      return [{ id: `question:${id}`, kind: 'question', why, fix, ...common }];
    }
    if (!isBlocking(entry)) return [];
    const why = `A blocking question is ${state === 'delegated' ? 'delegated, and not decided yet' : 'open'}: ${excerpt(question)}`;
    const fix =
      state === 'delegated'
        ? `Have the agent record its decision with "${decideCommand}".`
        : `Have ${entry.owner ?? 'a person'} answer it, on its page or with "deck ask resolve ${id} TEXT".`;
    return [{ id: `question:${id}`, kind: 'question', why, fix, ...common }];
  });
  const approvals = summaries.flatMap((summary): Blocker[] => {
    const { stage, approval, version, verdict, vetoed } = summary;
    if (approval === 'approved' || approval === 'not_needed') return [];
    const vetoes = vetoed.map((entry) => `${excerpt(entry.question)} ${describeState(entry)}`.slice(0, 800));
    return [
      {
        id: `approval:${stage}`,
        kind: 'approval',
        why: oneLine([describeApproval(summary), ...vetoes].join(' ')),
        fix: `deck ask approve --task ${quote(task)} --stage ${stage}`,
        link: { task, stage },
        inputs: digestOf([version, verdict?.at]),
      },
    ];
  });
  return [...questions, ...approvals];
}

export function consultationBlockers(facts: BundleFacts): Blocker[] {
  const { consultations, task } = facts;
  const shared = tasksSharingWork(facts).flatMap((other) =>
    blockersOf(other.consultations, other.stages).map((blocker) => ({
      ...blocker,
      id: blocker.kind === 'approval' ? `${blocker.id}:${other.task}` : blocker.id,
      why: filedUnder(other.task, blocker.why),
    })),
  );
  // It may hold a blocking question or a veto.
  const unread = consultations.unread.map(({ file, problem }): Blocker => {
    const name = path.basename(file);
    const why = `A published consultation that may be about ${task} cannot be read: ${name}`;
    const fix = `Correct ${name}, or take it back from git. "deck doctor" says what is wrong with it.`;
    return {
      id: `question:${name}`,
      kind: 'question',
      why,
      fix,
      link: { source: problem.source },
      inputs: digestOf(problem.message),
    };
  });
  return [
    ...unread,
    ...blockersOf(consultations.entries, stagesOf(task, consultations.entries, consultations.events)),
    ...shared,
  ];
}

const liftedCaveats = ({ task, summaries }: TaskStages): Caveat[] =>
  summaries.flatMap(({ stage, lifted }) =>
    lifted.map((each) => ({ kind: 'overruled', text: oneLine(describeLifted(stage, each)), link: { task, stage } })),
  );

export function consultationCaveats(facts: BundleFacts): Caveat[] {
  const { consultations, task } = facts;
  const stages = stagesOf(task, consultations.entries, consultations.events);
  const seen = new Set(
    stages.summaries
      .filter(({ approval }) => approval === 'approved')
      .flatMap(({ delegated, constraints }) => [...delegated, ...constraints]),
  );
  const shared = tasksSharingWork(facts).flatMap((other) =>
    liftedCaveats(other.stages).map((caveat) => ({ ...caveat, text: filedUnder(other.task, caveat.text) })),
  );
  const replaced = consultations.entries.flatMap((entry) =>
    replacedReplies(entry).map(([was, now]) => ({
      kind: 'overruled',
      text: `${speakerOf(now)} replaced the ${was.kind} of ${speakerOf(was)} (${excerpt(was.text ?? '')}): ${excerpt(entry.question)}`,
      link: { question: entry.id },
    })),
  );
  const unsettled = consultations.entries.flatMap((entry): Caveat[] => {
    const { id, kind, state, question, answer, weight } = entry;
    const link = { question: id };
    if (state === 'decided' && !seen.has(entry) && !vetoBehindDecision(entry)) {
      const what =
        kind === 'constraint'
          ? `set a constraint of its own: ${answer}`
          : `decided this by delegation: ${question} ${answer}`;
      return [{ kind: 'delegated', text: excerpt(`The agent ${what}`), link }];
    }
    if (entry.status === 'resolved' || state === 'vetoed' || isBlocking(entry)) return [];
    return [
      { kind: 'open_question', text: `A question is open (${weight ?? 'not classified'}): ${excerpt(question)}`, link },
    ];
  });
  return [...liftedCaveats(stages), ...shared, ...replaced, ...unsettled];
}

export function consultationSections(
  { consultations, task, toggles }: BundleFacts,
  findings: readonly Finding[],
): Pick<Bundle, 'questions' | 'course' | 'citations'> {
  const stages = stagesOf(task, consultations.entries, consultations.events);
  const gates = findings
    .filter(({ required }) => required)
    .map(({ gate }) => ({ kind: 'gate' as const, id: gate.id, consultation: gate.gate.entry.consultation }));
  const folded = [...toggles.catalog.toggles.values()].map(({ id, consultation }) => ({
    kind: 'toggle' as const,
    id,
    consultation,
  }));
  const citations = [
    ...new Map([...gates, ...folded].map((each) => [`${each.kind} ${each.id}`, each])).values(),
  ].flatMap(({ consultation, ...what }): Bundle['citations'] => {
    if (consultation === undefined) return [];
    // It may have stayed private on the machine that folded it.
    const found = consultations.find(consultation);
    if (!found) return [{ ...what, consultation, question: null, answer: null, answered_by: null, decided: false }];
    // An answer that was changed afterwards did not shape it.
    const fold = found.folded.findLast(({ kind, file }) => kind === what.kind && file.endsWith(`#${what.id}`));
    const later = fold ? found.history.findIndex(({ at }) => at > fold.at) : -1;
    const then = found.history[later - 1] ?? (found.answer === null ? undefined : repliesOf(found).at(-1));
    const said = { answer: then?.text ?? null, answered_by: then?.by ? speakerOf(then) : null };
    return [{ ...what, consultation, question: found.question, ...said, decided: then?.kind === 'decide' }];
  });
  const isUsed = consultations.events.length > 0 || stages.summaries.some(({ approval }) => approval !== 'not_needed');
  return { questions: [...consultations.entries], course: isUsed ? stages : null, citations };
}
