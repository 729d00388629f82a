import * as z from 'zod';
import { inTransaction } from '@/db/open';
import { emitEvent } from '@/db/queries/events';
import { putReport, reportsOfTask } from '@/db/queries/reports';
import { combineReports, type Report, sightingSchema } from '@/lib/engine/checkout/report';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { keepEarlierReports } from './merged';

export const recordReports = defineOperation({
  name: 'reports.record',
  summary: "Take in what a machine sees in a task's checkouts",
  roles: MAY.sendEvidence,
  runs: 'records',
  input: z.object({ task: taskInput, sightings: z.array(sightingSchema) }),
  output: z.object({ changed: z.boolean() }),
  waits: ({ task }) => `the checkout report of ${task} from ${new Date().toISOString()}`,
  async run(context, { task, sightings }) {
    const db = await context.records();
    const substance = (report: Report | undefined): string => JSON.stringify({ ...report, at: null });
    return inTransaction(db, () => {
      const stored = reportsOfTask(db, task);
      let changed = false;
      for (const sighting of sightings) {
        const before = stored.get(sighting.report.repo);
        // Of two looks from one machine that overlap, the one that began later stands.
        if (before?.machine === sighting.report.machine && overtakes(before, sighting.report)) continue;
        const report = combineReports(before, sighting);
        putReport(db, task, report);
        changed ||= substance(before) !== substance(report);
      }
      if (changed) keepEarlierReports(db, task, [...stored.values()]);
      // A page that refreshes its reports on every event would otherwise never come to rest.
      if (changed) emitEvent(db, { kind: 'reports.changed', subject: task, task });
      return { changed };
    });
  },
});

/** A stored time in the future is a clock that was set back, and must not pin the report. */
const overtakes = (stored: Report, fresh: Report): boolean =>
  stored.at > fresh.at && stored.at <= new Date().toISOString();
