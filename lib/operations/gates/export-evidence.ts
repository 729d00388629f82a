import { quote } from 'shlex';
import * as z from 'zod';
import { runsOfTask, snapshotsOf } from '@/db/queries/runs';
import { logFile } from '@/lib/engine/runs/files';
import { evidenceSchema } from '@/lib/operations/bundles/record-evidence';
import { asSent } from '@/lib/operations/bundles/record-reports';
import { refreshReports } from '@/lib/operations/bundles/refresh';
import { taskInput } from '@/lib/operations/inputs';
import { defineOperation } from '@/lib/operations/operation';
import { MAY } from '@/lib/operations/roles';
import { DeckError } from '@/lib/system/errors';
import { readFileEnd } from '@/lib/system/file-end';
import { isFile } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';

export const exportEvidence = defineOperation({
  name: 'gates.export',
  summary: "A task's runs, logs and checkout reports on this machine, as one document for a server",
  roles: MAY.read,
  runs: 'checkout',
  takesCurrentTask: true,
  input: z.object({ task: taskInput.optional(), run: z.string().optional() }),
  output: evidenceSchema,
  async run(context, { task = context.knowledge.session, run: wanted }) {
    const { knowledge } = context;
    const db = await context.records();
    const runs = runsOfTask(db, task).filter(({ id }) => wanted === undefined || id === wanted);
    if (runs.length === 0) {
      const message = `This machine has no run${wanted ? ` ${wanted}` : ''} of ${task}.`;
      throw new DeckError('not_found', message, `Run "deck gate run --task ${quote(task)}".`);
    }
    const { reports, workspace } = await refreshReports(context, task);
    const count = runs.flatMap(({ results }) => results.filter(({ logged }) => logged)).length;
    const share = Math.floor(LIMITS.exportedLogBytes / Math.max(1, count));
    return {
      ...asSent(task, { reports: [...reports.values()], workspace }),
      runs: runs.map((run) => ({
        start: run,
        snapshots: [...snapshotsOf(db, [run]).values()],
        results: run.results,
        end: run.end ?? undefined,
        logs: run.results.flatMap(({ check }) => {
          const file = logFile(knowledge.location.stateDir, run.id, check);
          return isFile(file) ? [{ check, text: endOf(file, share) }] : [];
        }),
      })),
    };
  },
});

function endOf(file: string, bytes: number): string {
  const { text, whole } = readFileEnd(file, bytes);
  return whole ? text : `[deck: the start of this log was left out of the export]\n${text}`;
}
