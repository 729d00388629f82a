import path from 'node:path';
import * as z from 'zod';
import { explainSystemError, isDeckError, messageOf } from '@/lib/system/errors';
import { formatProblem, type Problem } from '@/lib/system/problems';
import { type Area, type Exam, type Finding, findingSchema, LEVELS, type Patient } from './area';

export const areaReportSchema = z.object({
  id: z.string(),
  title: z.string(),
  status: z.enum([...LEVELS, 'ok']),
  /** What was looked at; null when the check could not finish. */
  summary: z.string().nullable(),
  findings: z.array(findingSchema),
});
export type AreaReport = z.infer<typeof areaReportSchema>;

/**
 * Checks the areas in order. A fault is listed once: under the area that owns its file, else the first to meet it.
 * Any other area that it stops is not tested.
 */
export async function examine(areas: readonly Area[], patient: Patient): Promise<AreaReport[]> {
  const listed = new Map<string, { area: Area; finding: Finding }>();
  const summaries = new Map<Area, string>();
  for (const area of areas) {
    const report: Exam['report'] = (level, ...faults) => {
      for (const fault of faults) {
        const key = `${level === 'not_tested' ? area.id : ''} ${formatProblem({ ...fault, next: '' })}`;
        const earlier = listed.get(key);
        const owner = areas.find(({ files }) => files?.includes(path.basename(fault.source?.file ?? '')));
        const isNews = !earlier || heightOf(level) < heightOf(earlier.finding.level);
        const home = isNews ? (owner ?? area) : earlier.area;
        if (isNews) listed.set(key, { area: home, finding: { ...fault, level } });
        if (level === 'problem' && home !== area) report('not_tested', waitingFor(home));
      }
    };
    try {
      area.checkPacks?.({ ...patient, report });
      summaries.set(area, await area.check({ ...patient, report }));
    } catch (thrown) {
      report('problem', problemOf(thrown));
    }
    report('warning', ...patient.knowledge.warnings.splice(0));
  }
  return areas.map((area) => {
    const findings = [...listed.values()]
      .flatMap((each) => (each.area === area ? [each.finding] : []))
      .sort((a, b) => heightOf(a.level) - heightOf(b.level));
    const { id, title } = area;
    return { id, title, status: findings[0]?.level ?? 'ok', summary: summaries.get(area) ?? null, findings };
  });
}

const heightOf = (level: Finding['level']): number => LEVELS.indexOf(level);

const waitingFor = ({ title }: Area): Problem => ({
  message: `This needs what could not be read under ${title}.`,
  next: `Clear the problem under ${title}.`,
});

function problemOf(thrown: unknown): Problem {
  const error = explainSystemError(thrown);
  if (isDeckError(error)) return { message: error.message, next: error.next, source: error.source };
  return { message: `This check ran into a fault of deck's own: ${messageOf(error)}`, next: 'Please report it.' };
}
