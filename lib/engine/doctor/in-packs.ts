import type { Knowledge } from '@/lib/engine/knowledge';
import { collectProblem, type Problem, uniqueProblems } from '@/lib/system/problems';
import type { Finding, PackExam } from './area';
import { AREAS } from './areas';

/** The doctor's problems and warnings about the packs' own files, each once. */
export function findingsInPacks(knowledge: Knowledge): Finding[] {
  const found: Finding[] = [];
  const report: PackExam['report'] = (level, ...faults) => {
    found.push(...faults.map((fault) => ({ ...fault, level })));
  };
  for (const { checkPacks } of AREAS) {
    const thrown: Problem[] = [];
    collectProblem(thrown, () => checkPacks?.({ knowledge, report }));
    report('problem', ...thrown);
  }
  const at = (wanted: Finding['level']): Finding[] => found.filter(({ level }) => level === wanted);
  // The later of two that say the same is kept.
  return uniqueProblems([...at('warning'), ...at('problem')]);
}
