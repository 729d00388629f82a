import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Db } from '@/db/open';
import { actsOn, forcedActs } from '@/db/queries/activity';
import { allWaivers, findFrozen } from '@/db/queries/bundles';
import { tasksRunAt } from '@/db/queries/runs';
import type { Act } from '@/lib/engine/activity/wording';
import { aboutSchema, activityEntryOf, detailsOf } from '@/lib/engine/activity/wording';
import { TaskFinder } from '@/lib/engine/board/finder';
import { loweredLevel } from '@/lib/engine/bundles/caveats';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import type { ConsultationState } from '@/lib/engine/consultations/consultation';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ASK, ladderOf } from '@/lib/engine/packs/toggles';
import type { Run } from '@/lib/engine/runs/records';
import {
  choiceAt,
  choicesFile,
  type FileLayer,
  fileLayersIn,
  idsAt,
  layerLabel,
  parseChoices,
  tasksWithChoices,
} from '@/lib/engine/toggles/choices';
import { Toggles } from '@/lib/engine/toggles/resolve';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import { bundleFromStore } from '@/lib/operations/bundles/stored';
import { ConsultationStore } from '@/lib/operations/shared/consultation-store';
import { recordsOfTask } from '@/lib/operations/shared/task-records';
import type { Variables } from '@/lib/system/environment';
import { isDeckError } from '@/lib/system/errors';
import { realPath } from '@/lib/system/files';
import { git } from '@/lib/system/git';
import { type Problem, sourceSchema } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { readYaml } from '@/lib/system/yaml-read';
import { WORDINGS } from './list';

export const shortcutSchema = z.object({
  kind: z.string(),
  text: z.string(),
  reason: z.string().nullable(),
  /** Null when unknown, as is `at`. */
  owner: z.string().nullable(),
  at: z.string().nullable(),
  state: z.enum(['stands', 'unknown', 'ended']),
  /** Why it has ended, or why that cannot be told. */
  note: z.string().nullable(),
  task: z.string().nullable(),
  about: aboutSchema.nullable(),
  source: sourceSchema.optional(),
});
export type Shortcut = z.infer<typeof shortcutSchema>;
type FoundShortcut = Omit<Shortcut, 'kind'>;

export interface ShortcutSearch {
  db: Db;
  knowledge: Knowledge;
  /** What could not be read, so that a short list is never taken for the whole. */
  problems: Problem[];
}

interface ShortcutSource {
  kind: string;
  /** Names one of them. */
  label: string;
  find(search: ShortcutSearch): FoundShortcut[] | Promise<FoundShortcut[]>;
}

/** Null, and a problem noted, when a file stands in the way. */
export async function tryOrNoteProblem<T>({ problems }: ShortcutSearch, step: () => T | Promise<T>): Promise<T | null> {
  try {
    return await step();
  } catch (error) {
    if (!isDeckError(error)) throw error;
    const { message, next, source } = error;
    problems.push({ message, next, source });
    return null;
  }
}

const lowered: ShortcutSource = {
  kind: 'lowered',
  label: 'Lowered rung',
  find(search) {
    // Judging a task is costly, so only those that ran at a suspect rung are judged.
    const suspect = rungsBelowAnyStandard(search.knowledge);
    const tasks = tasksRunAt(search.db, ({ level, repo_levels }) =>
      [level, ...Object.values(repo_levels ?? {})].some((rung) => suspect.has(rung)),
    );
    const finder = new TaskFinder(search.knowledge);
    return tasks.flatMap((task) => loweredIn(search, task, finder));
  },
};

function rungsBelowAnyStandard(knowledge: Knowledge): Set<string> {
  const scopes = [...knowledge.workspace.scopes.values()].filter(({ rival }) => !rival).map(({ name }) => name);
  const rungs = [null, ...scopes].flatMap((scope) => {
    const scoped = new Toggles(knowledge.underScope(scope), { tasks: [], vars: {} });
    const ladder = ladderOf(scoped.catalog);
    const heights = [scoped, scoped.asTeam()].flatMap((toggles) =>
      [null, ...knowledge.graph.names].map((repo) => ladder.indexOf(toggles.find('gate_level', repo)?.value ?? '')),
    );
    return ladder.slice(0, Math.max(0, ...heights));
  });
  return new Set(rungs);
}

/** One for each stretch of runs at one level, judged as the bundle would have been at its end. */
function loweredIn({ db, knowledge }: ShortcutSearch, task: string, finder: TaskFinder): FoundShortcut[] {
  const records = recordsOfTask(db, knowledge, task, finder);
  const { runs } = records;
  const starts = runs.flatMap((run, index) => (isSameLevel(run, runs[index - 1]) ? [] : [{ run, index }]));
  return starts.flatMap(({ run }, position): FoundShortcut[] => {
    const next = starts[position + 1];
    const verdict = loweredLevel(gatherFacts(knowledge, { ...records, runs: runs.slice(0, next?.index) }));
    if (!verdict) return [];
    return [
      {
        text: `${task} was run at the level ${verdict.level}, where the team asks for ${verdict.team_level}.`,
        reason: verdict.reason,
        owner: run.actor,
        at: run.started,
        state: next ? 'ended' : 'stands',
        note: next ? `A later run had the level ${next.run.level}.` : null,
        task,
        about: { kind: 'run', id: run.id },
      },
    ];
  });
}

function isSameLevel(run: Run, earlier: Run | undefined): boolean {
  const rungsOf = ({ level, repo_levels }: Run): Set<string> => new Set([level, ...Object.values(repo_levels ?? {})]);
  return earlier !== undefined && isDeepStrictEqual(rungsOf(run), rungsOf(earlier));
}

export const waivers: ShortcutSource = {
  kind: 'waiver',
  label: 'Waiver',
  async find(search) {
    // An edit in the dashboard is in the trail as that edit, and a lead's lower level is a shortcut of its own.
    const all = allWaivers(search.db).filter(({ task, blocker }) => task !== '' && !blocker.startsWith('lowered:'));
    const inForce = new Map<string, number[] | undefined>();
    for (const task of unique(all.filter(({ withdrawnAt }) => !withdrawnAt).map((waiver) => waiver.task))) {
      const bundle = await tryOrNoteProblem(search, () => bundleFromStore(search.db, search.knowledge, task));
      inForce.set(
        task,
        bundle?.verdict.waivers.map(({ id }) => id),
      );
    }
    return all.map(({ id, task, blocker, reason, actor, at, withdrawnAt }) => ({
      text: `${task} was let past the blocker “${blocker}”.`,
      reason,
      owner: actor,
      at,
      task,
      about: { kind: 'bundle', id: task },
      ...(withdrawnAt ? { state: 'ended', note: 'It was withdrawn.' } : stateOfWaiver(id, inForce.get(task))),
    }));
  },
};

function stateOfWaiver(id: number, inForce: number[] | undefined): Pick<FoundShortcut, 'state' | 'note'> {
  if (!inForce) return { state: 'unknown', note: "The task's bundle cannot be read." };
  if (inForce.includes(id)) return { state: 'stands', note: null };
  return { state: 'ended', note: 'The blocker has gone, or the task or its gate has changed.' };
}

const unexplained: ShortcutSource = {
  kind: 'no_reason',
  label: 'No reason',
  async find(search) {
    const tops: FileLayer[] = [
      ...[true, false].map((team): FileLayer => ({ layer: 'workspace', name: null, team })),
      ...tasksWithChoices(search.knowledge.workspace).map((name): FileLayer => ({ layer: 'task', name, team: false })),
    ];
    const found = await Promise.all(tops.map((top) => tryOrNoteProblem(search, () => unexplainedIn(search, top))));
    return found.flatMap((each) => each ?? []);
  },
};

async function unexplainedIn(search: ShortcutSearch, top: FileLayer): Promise<FoundShortcut[]> {
  const { workspace, env } = search.knowledge;
  const choices = parseChoices(readYaml(choicesFile(workspace, top)), []);
  const bare = fileLayersIn(choices, top).flatMap((fileLayer) =>
    idsAt(choices, fileLayer).flatMap((id) => {
      const { value, reason, valueKeys } = choiceAt(choices, fileLayer, id);
      // `ask` decides nothing, so it owes no reason.
      if (value === undefined || value === ASK || reason?.trim()) return [];
      return [{ id, fileLayer, value, source: choices.yaml.sourceOf(valueKeys) }];
    }),
  );
  const authors = bare.length > 0 && top.team ? await blameLines(choices.yaml.file, env.vars) : null;
  return bare.map(({ id, fileLayer, value, source }) => {
    const setting = lastSetting(search, id, fileLayer, value);
    const author = setting ?? authors?.get(source.line ?? 0);
    const task = fileLayer.layer === 'task' ? (setting?.task ?? fileLayer.name) : null;
    const where = task
      ? `for the task ${task}`
      : `at ${layerLabel(fileLayer)} (${fileLayer.team ? 'team' : 'this machine'})`;
    return {
      text: `${id} is set to ${value} ${where}.`,
      reason: null,
      owner: author?.name ?? null,
      at: author?.at ?? null,
      state: 'stands',
      note: null,
      task,
      about: { kind: 'toggle', id },
      source,
    };
  });
}

/** The last write that deck made there, if the file still holds its value. */
function lastSetting(
  { db, knowledge: { workspace } }: ShortcutSearch,
  id: string,
  fileLayer: FileLayer,
  value: string,
): (Author & { task: string | null }) | undefined {
  for (const act of actsOn(db, id)) {
    if (!act.operation.startsWith('toggles.') || act.outcome !== 'done') continue;
    const { get } = detailsOf(act);
    const task = get('at') === 'task' ? get('layer').replace(/^task /, '') : null;
    const isThere =
      task === null
        ? get('at') === layerLabel(fileLayer).replace(' ', ':') && Boolean(get('team')) === fileLayer.team
        : choicesFile(workspace, { layer: 'task', name: task, team: false }) === choicesFile(workspace, fileLayer);
    if (isThere) return get('after', 'value') === value ? { name: act.actor, at: act.at, task } : undefined;
  }
  return undefined;
}

interface Author {
  name: string;
  at: string;
}

/** Who last committed each line, by its number. A line is absent where git does not know. */
async function blameLines(given: string, vars: Variables): Promise<Map<number, Author>> {
  const file = realPath(given);
  const options = { cwd: path.dirname(file), vars };
  if (!findCheckout(options.cwd)) return new Map();
  const [blame, shallow] = await Promise.all([
    git(['blame', '--line-porcelain', '-w', '--', path.basename(file)], options),
    git(['rev-parse', '--is-shallow-repository'], options),
  ]).catch(() => ['', '']);
  const lines = (blame ?? '').split(/^\t.*\n/m).flatMap((block): [number, Author][] => {
    const [, commit = '', line, name, time] =
      /^\s*(\w+) \d+ (\d+).*\nauthor (.*)\n.*\nauthor-time (\d+)/.exec(block) ?? [];
    // The first commit of a shallow clone gets the credit for every older line.
    const isCutOff = shallow?.trim() === 'true' && /^boundary$/m.test(block);
    if (!name || /^0+$/.test(commit) || isCutOff) return [];
    return [[Number(line), { name, at: new Date(Number(time) * 1000).toISOString() }]];
  });
  return new Map(lines);
}

export const forced: ShortcutSource = {
  kind: 'forced',
  label: 'Forced',
  find: ({ db }) =>
    forcedActs(db)
      .filter(({ outcome }) => outcome !== 'failed')
      .map((act) => {
        const { actor, text, reason, at, task, about, note } = activityEntryOf(act, WORDINGS.get(act.operation));
        const current = stateOfForcedCall(db, act) ?? {
          state: 'unknown',
          note: note ?? 'deck does not follow what became of it.',
        };
        return { text: `${actor} ${text}`, reason, owner: actor, at, task, about, ...current };
      }),
};

/** A forced close stands for as long as the bundle that it froze. */
function stateOfForcedCall(db: Db, { operation, task }: Act): Pick<FoundShortcut, 'state' | 'note'> | null {
  if (operation !== 'board.done' || task === null) return null;
  const row = findFrozen(db, task);
  return row?.active && row.bundle.frozen?.forced
    ? { state: 'stands', note: null }
    : { state: 'ended', note: 'The task was reopened.' };
}

const ENDINGS: Partial<Record<ConsultationState, string>> = {
  vetoed: 'The decision was vetoed.',
  answered: 'A person has answered it since.',
};

const delegated: ShortcutSource = {
  kind: 'delegated',
  label: 'Delegated decision',
  find({ db, knowledge, problems }) {
    const store = new ConsultationStore(db, knowledge);
    problems.push(...store.problems);
    return store.all().flatMap(({ id, task, question, answer, state, history }): FoundShortcut[] => {
      const delegation = history.findLast(({ kind }) => kind === 'delegate');
      if (!delegation) return [];
      const note = ENDINGS[state] ?? null;
      const text = `“${question}” was left to the agent${state === 'decided' ? `, which decided: ${answer}` : '.'}`;
      const { by: owner, at, text: reason } = delegation;
      return [
        { text, reason, owner, at, task, note, state: note ? 'ended' : 'stands', about: { kind: 'question', id } },
      ];
    });
  },
};

export const SHORTCUT_SOURCES: readonly ShortcutSource[] = [lowered, waivers, unexplained, forced, delegated];
