import type { Db } from '@/db/open';
import type { Trends } from '@/lib/engine/bundles/records';
import type { Knowledge } from '@/lib/engine/knowledge';
import { storeOfRun } from '@/lib/engine/metrics/store';
import { trendOf } from '@/lib/engine/metrics/trend';
import { openHistory } from './history';

/** Looks a trend up only when a bundle asks, since most of a task's results are no longer current. */
export function storedTrends(db: Db, knowledge: Knowledge): Trends {
  return (run, series) => {
    const history = openHistory(db, knowledge, storeOfRun(knowledge.workspace, run));
    return history && { trend: trendOf(history.course(series, run.id)), problems: history.problems };
  };
}
