import { runsOfTask } from '@/db/queries/runs';
import { taskNotes } from '@/db/queries/tasks';
import { TaskFinder } from '@/lib/engine/board/finder';
import { fetchTask } from '@/lib/operations/board/fetch';
import type { Context } from '@/lib/operations/context';
import { unknownName } from '@/lib/system/nearest';
import { unique } from '@/lib/system/words';
import { Consultations } from './store';

/** A stop under a mistyped id would be reported as done, and the real task would go on. */
export async function requireKnownTask(context: Context, task: string): Promise<void> {
  const [db, store] = [await context.records(), await Consultations.of(context)];
  const { route, suggestion } = store.course(task);
  if (store.all(task).length > 0 || route === 'off-road' || suggestion || runsOfTask(db, task).length > 0) return;
  await fetchTask(context, task);
  const finder = new TaskFinder(context.knowledge);
  const found = finder.find(task, taskNotes(db, task));
  // A board that cannot be read may have it, and must not keep a person from stopping the work.
  if (found.task || found.unknown.length > 0) return;
  throw unknownName('task', task, unique([...finder.knownIds(), ...store.all().flatMap((each) => each.task ?? [])]));
}
