import { NO_NOTES, readBoard } from '@/lib/engine/board/board';
import { Conflicts } from '@/lib/engine/board/conflicts';
import { groupTasks } from '@/lib/engine/board/groups';
import { allSources } from '@/lib/engine/board/sources';
import { isDone, type Task } from '@/lib/engine/board/task';
import { readPublished } from '@/lib/engine/consultations/published';
import { type Area, type Fault, packsOf, workspaceOf } from '@/lib/engine/doctor/area';
import type { Knowledge } from '@/lib/engine/knowledge';
import { isOffServer } from '@/lib/engine/workspace/location';
import { isDirectory } from '@/lib/system/files';
import { suggestName } from '@/lib/system/nearest';
import { plural } from '@/lib/system/words';

export const boardArea: Area = {
  id: 'backlog',
  title: 'Board',
  async check(context) {
    workspaceOf(context);
    const { knowledge, net, report, trySource } = context;
    const sources = knowledge.part(allSources);
    if (sources.length === 0) return 'none declared';
    const remote = sources.filter((source) => source.reader === 'tracker' || source.reader === 'command');
    const { all, problems } = readBoard(
      knowledge,
      NO_NOTES,
      sources.filter((source) => !remote.some((each) => each === source)),
    );
    report('warning', ...problems, ...taskFaults(knowledge, all, remote.length === 0));
    for (const source of remote) {
      const problem = net
        ? await trySource(source)
        : { message: `${source.label} was not read.`, next: 'Run "deck doctor --net" in a terminal.' };
      if (problem) report(net ? 'warning' : 'not_tested', { ...problem, source: source.at });
    }
    return `${plural(sources.length, 'source')}, ${plural(all.length, 'task')} in files`;
  },
};

/** With a tracker among the sources, an id that no file has may be a ticket's. */
function taskFaults({ graph }: Knowledge, tasks: readonly Task[], isWhole: boolean): Fault[] {
  const at = (task: Task): Pick<Fault, 'source'> => ({ source: task.at ?? undefined });
  const misnamed = tasks
    .filter((task) => !isDone(task))
    .flatMap((task) =>
      task.repos
        .filter((repo) => !graph.has(repo))
        .map((repo) => ({
          message: `${task.id} names the unknown repository "${repo}".`,
          next: suggestName(repo, graph.names),
          ...at(task),
        })),
    );
  const done = new Set(tasks.filter(isDone).map(({ id }) => id));
  const { unplaced } = groupTasks(tasks, new Conflicts(graph), 1, (id) => done.has(id) || !isWhole || undefined);
  return [
    ...misnamed,
    ...unplaced.map(({ task, reason }) => ({
      message: `${task.id} can never start: ${reason}.`,
      next: 'Correct its "depends_on".',
      ...at(task),
    })),
  ];
}

export const consultationsArea: Area = {
  id: 'consultations',
  title: 'Consultations',
  checkPacks(context) {
    packsOf(context);
    context.report('problem', ...readPublished(context.knowledge).problems);
  },
  check(context) {
    const { resolve, declared, descriptor } = workspaceOf(context);
    const { published } = readPublished(context.knowledge);
    const files = new Map<string, string>();
    for (const {
      consultation: { id },
      file,
    } of published) {
      const first = files.get(id);
      if (first)
        context.report('warning', {
          message: `The consultation ${id} is also in ${first}, which hides this one.`,
          next: 'Keep one of the two.',
          source: { file },
        });
      else files.set(id, file);
    }
    for (const [index, dir] of declared.decisions.entries()) {
      if (isDirectory(resolve(dir)) || isOffServer(workspaceOf(context), resolve(dir))) continue;
      context.report('warning', {
        message: `The decision folder ${dir} does not exist, so "deck ask" cannot search it.`,
        next: 'Clone it, or correct the path.',
        source: descriptor.sourceOf(['decisions', index]),
      });
    }
    return `${published.length} published, ${plural(declared.decisions.length, 'decision folder')}`;
  },
};
