import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { runsOfTask } from '@/db/queries/runs';
import { exportFiles, logFile } from '@/lib/engine/runs/files';
import { gateReport } from '@/lib/engine/runs/gate-report';
import { keepEarlierRecord } from '@/lib/engine/setup/python-state/state';
import type { Context } from '@/lib/operations/context';
import { isFile, writeText } from '@/lib/system/files';
import { linkOrCopy } from '@/lib/system/move';
import { fileNameOf } from '@/lib/system/names';

/** Writes `gates/<task>.json` and the logs that it names, for scripts and CI artifacts. */
export async function exportRecord(context: Context, task: string): Promise<void> {
  const { stateDir } = context.knowledge.location;
  const files = exportFiles(stateDir, task);
  const runs = runsOfTask(await context.records(), task);
  const taken = new Set<string>();
  keepEarlierRecord(stateDir, task);
  mkdirSync(files.logs, { recursive: true });
  const report = gateReport(runs, {
    logOf(run, { check, repo }, gate) {
      // The gate `a-b` in `c` and the gate `a` in `b-c` would share a name.
      const plain = fileNameOf(repo === null ? gate : `${gate}-${repo}`);
      const name = taken.has(plain) ? fileNameOf(`${check}@`) : plain;
      taken.add(name);
      const [log, copy] = [logFile(stateDir, run, check), path.join(files.logs, `${name}.log`)];
      if (isFile(log)) linkOrCopy(log, copy);
      return copy;
    },
  });
  await writeText(files.record, `${JSON.stringify(report, null, 2)}\n`);
}
