import path from 'node:path';
import { planEdge } from '@/lib/engine/graph/edge-edit';
import type { Knowledge } from '@/lib/engine/knowledge';
import { mergeGates } from '@/lib/engine/packs/gates';
import { gatesFileSchema } from '@/lib/engine/packs/schemas/gates';
import { ladderOf, readCatalog } from '@/lib/engine/packs/toggles';
import { configFile } from '@/lib/engine/workspace/pack-detect';
import { type PlannedFile, planEdited, planEdits, planText } from '@/lib/system/file-plan';
import { readText } from '@/lib/system/files';
import { unknownName } from '@/lib/system/nearest';
import { readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import type { Effect, ProposalItem } from './items';

interface ApplyPlan {
  files: PlannedFile[];
  questions: Extract<Effect, { question: unknown }>['question'][];
  applied: string[];
  skipped: { id: string; why: string }[];
}

/** It only adds. What is there already is skipped; what would break the graph or the ladder refuses all. */
export function planApply(knowledge: Knowledge, items: readonly ProposalItem[], packDir: string): ApplyPlan {
  const { file: descriptor } = knowledge.workspace.descriptor;
  const plan: ApplyPlan = { files: [], questions: [], applied: [], skipped: [] };
  const gates: Extract<Effect, { gate: unknown }>['gate'][] = [];
  let edges: string | null = null;

  /** Why the effect is skipped; null when it is taken. */
  const take = (effect: Effect): string | null => {
    if (!effect) return 'deck writes no toggle from a draft: place it by hand, if it is one';
    if ('question' in effect) plan.questions.push(effect.question);
    else if ('file' in effect) {
      const planned = planText(path.join(packDir, effect.file), effect.content);
      if (planned.before !== null || plan.files.some(({ file }) => file === planned.file))
        return `${effect.file} exists already`;
      plan.files.push(planned);
    } else if ('gate' in effect) {
      const { id, from_level } = effect.gate;
      const ladder = ladderOf(knowledge.part(readCatalog));
      if (!ladder.includes(from_level)) throw unknownName('level', from_level, ladder);
      if (gates.some((gate) => gate.id === id) || isGateIdTaken(knowledge, packDir, id))
        return `there is a gate "${id}" already`;
      gates.push(effect.gate);
    } else {
      const next = planEdge(descriptor, edges ?? readText(descriptor) ?? '', {
        action: 'add',
        replace: false,
        ...effect.edge,
      });
      if ('error' in next && next.error.code === 'conflict') return 'it is declared already';
      if ('error' in next) throw next.error;
      edges = next.text;
    }
    return null;
  };
  for (const { id, effect } of items) {
    const why = take(effect);
    if (why) plan.skipped.push({ id, why });
    else plan.applied.push(id);
  }
  if (edges !== null) plan.files.push(planEdited(descriptor, edges));
  const appended = gates.map((value) => ({ append: ['gates'], value }));
  if (gates.length > 0) plan.files.push(planEdits(configFile(packDir, 'gates'), appended));
  return plan;
}

/** Two repositories' packs may each have a gate of one id. */
function isGateIdTaken(knowledge: Knowledge, packDir: string, id: string): boolean {
  const own = parseFile(readYaml(configFile(packDir, 'gates')), gatesFileSchema, []).gates;
  const isOwnRepo = (dir: string): boolean => dir.includes(`${path.sep}_repos${path.sep}`);
  const others = knowledge.part(mergeGates).gates.filter(({ home }) => !(isOwnRepo(packDir) && isOwnRepo(home.dir)));
  return [...own, ...others].some((gate) => gate.id === id);
}
