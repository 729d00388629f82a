import { mkdirSync, renameSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { consultationSchema } from '@/lib/engine/consultations/consultation';
import { type Point, pointSchema } from '@/lib/engine/metrics/sample';
import { readSeriesFile } from '@/lib/engine/metrics/shared-history';
import { exportFiles } from '@/lib/engine/runs/gate-report';
import { foldersIn, isDirectory, namesIn, readJson } from '@/lib/system/files';
import { digest } from '@/lib/system/names';
import { collectProblem, type Problem } from '@/lib/system/problems';
import { plural } from '@/lib/system/words';
import { type EarlierRun, earlierRun, isOwnExport } from './evidence';
import { parseRecord, timeField } from './fields';

/** Only what the earlier tool knew: an import brings no stage, round or veto. */
export const earlierConsultationSchema = consultationSchema
  .pick({
    ...{ id: true, status: true, question: true, task: true, context: true, options: true, folded: true },
    ...{ asked_in: true, asked_by: true, answer: true, answered_by: true },
  })
  .extend({ asked_at: timeField, answered_at: timeField.nullable().default(null) });

export const earlierSampleSchema = pointSchema.extend({ at: timeField, run: z.null(), check: z.null() });

/** What the earlier tool left in a state folder. A `key` is the same for the same record, wherever its file lies. */
export interface EarlierState {
  runs: EarlierRun[];
  samples: { key: string; sample: z.infer<typeof earlierSampleSchema> }[];
  consultations: { key: string; consultation: z.infer<typeof earlierConsultationSchema> }[];
  /** Files that cannot be read. */
  problems: Problem[];
  /** Lines that the earlier tool skipped too. */
  slips: Problem[];
}

const keptDir = (stateDir: string): string => path.join(stateDir, 'earlier');

export function readEarlierState(stateDir: string): EarlierState {
  const [problems, slips]: [Problem[], Problem[]] = [[], []];
  const each = <T>(files: string[], read: (file: string) => T[]): T[] =>
    files.flatMap((file) => collectProblem(problems, () => read(file)) ?? []);
  const homes = [stateDir, ...foldersIn(keptDir(stateDir)).map((name) => path.join(keptDir(stateDir), name))];

  const runs = homes.flatMap((home) => {
    const logs = path.join(home, 'gates', 'logs');
    return each(filesIn(path.join(home, 'gates'), '.json', logs), (file) => {
      const raw = readJson(file);
      return isOwnExport(raw) ? [] : [earlierRun(file, raw, logs)];
    });
  });
  const samples = each(filesIn(path.join(stateDir, 'metrics'), '.jsonl'), (file) => {
    const { points, skipped } = readSeriesFile(file);
    if (skipped.length > 0) {
      const message = `${plural(skipped.length, 'malformed line')} left out.`;
      slips.push({ message, next: 'Correct it and import again to keep it.', source: { file, line: skipped[0] } });
    }
    // A row that names its run is this deck's own, in a shared store.
    return keyedSamples(points.filter(({ run }) => run === null));
  });
  const consultations = each(filesIn(path.join(stateDir, 'consultations'), '.json'), (file) => {
    const raw = readJson(file);
    const consultation = parseRecord(file, 'consultation', earlierConsultationSchema, raw);
    return [{ key: digest(JSON.stringify(raw)), consultation }];
  });
  return {
    runs: distinct(runs).sort((a, b) => a.end.finished.localeCompare(b.end.finished)),
    samples: distinct(samples),
    consultations: distinct(consultations),
    problems,
    slips,
  };
}

/** At any depth: a task such as `fix/a` went into its file name unescaped. */
function filesIn(dir: string, ending: string, except?: string): string[] {
  return namesIn(dir).flatMap((name) => {
    const file = path.join(/* turbopackIgnore: true */ dir, name);
    if (isDirectory(file)) return file === except ? [] : filesIn(file, ending);
    return name.endsWith(ending) ? [file] : [];
  });
}

/** Two equal rows are two samples, as from two runs in one second. */
function keyedSamples(points: readonly Point[]): EarlierState['samples'] {
  const seen = new Map<string, number>();
  return points.map((point) => {
    const { at, task, gate, metric, repo, value } = point;
    const row = JSON.stringify([at, task, gate, metric, repo, value]);
    seen.set(row, (seen.get(row) ?? 0) + 1);
    return { key: digest(`${row}${seen.get(row)}`), sample: earlierSampleSchema.parse({ ...point, check: null }) };
  });
}

const distinct = <T extends { key: string }>(items: T[]): T[] => [
  ...new Map(items.map((item) => [item.key, item])).values(),
];

/** A task's export takes the place of the earlier tool's record and logs. They move to where the import still finds them. */
export function keepEarlierRecord(stateDir: string, task: string): void {
  const { record, logs } = exportFiles(stateDir, task);
  const raw = collectProblem([], () => readJson(record));
  if (!raw || isOwnExport(raw)) return;
  const kept = exportFiles(path.join(keptDir(stateDir), `${Date.now()}`), task);
  mkdirSync(path.dirname(kept.logs), { recursive: true });
  renameSync(record, kept.record);
  if (isDirectory(logs)) renameSync(logs, kept.logs);
}

/** Such as "2 gate records" and "40 metric samples". */
export function countsInWords(counts: Record<'runs' | 'samples' | 'consultations', number>): string[] {
  const nouns = [
    [counts.runs, 'gate record'],
    [counts.samples, 'metric sample'],
    [counts.consultations, 'consultation'],
  ] as const;
  return nouns.flatMap(([count, noun]) => (count > 0 ? [plural(count, noun)] : []));
}
