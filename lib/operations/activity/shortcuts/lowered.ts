import { isDeepStrictEqual } from 'node:util';
import { tasksRunAt } from '@/db/queries/activity';
import { TaskFinder } from '@/lib/engine/board/finder';
import { gatherFacts } from '@/lib/engine/bundles/facts';
import { loweredLevel } from '@/lib/engine/bundles/levels';
import type { Knowledge } from '@/lib/engine/knowledge';
import { ladderOf } from '@/lib/engine/packs/toggles';
import type { Run } from '@/lib/engine/runs/records';
import { Toggles } from '@/lib/engine/toggles/resolve';
import { recordsOfTask } from '@/lib/operations/shared/stored-task';
import type { Found, Search, ShortcutSource } from './source';

export const lowered: ShortcutSource = {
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
    const standing = new Toggles(knowledge.underScope(scope), { tasks: [], vars: {} });
    const ladder = ladderOf(standing.catalog);
    const heights = [standing, standing.asTeam()].flatMap((toggles) =>
      [null, ...knowledge.graph.names].map((repo) => ladder.indexOf(toggles.find('gate_level', repo)?.value ?? '')),
    );
    return ladder.slice(0, Math.max(0, ...heights));
  });
  return new Set(rungs);
}

/** One for each stretch of runs at one level, judged as the bundle would have been at its end. */
function loweredIn({ db, knowledge }: Search, task: string, finder: TaskFinder): Found[] {
  const records = recordsOfTask(db, knowledge, task, finder);
  const { runs } = records;
  const starts = runs.flatMap((run, index) => (isSameLevel(run, runs[index - 1]) ? [] : [{ run, index }]));
  return starts.flatMap(({ run }, position): Found[] => {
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
