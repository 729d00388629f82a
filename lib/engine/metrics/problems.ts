import type { Knowledge } from '@/lib/engine/knowledge';
import { Toggles, toggleContextOf } from '@/lib/engine/toggles/resolve';
import type { Problem } from '@/lib/system/problems';
import { readSharedHistory } from './shared-history';
import { currentStore, STORE_TOGGLE } from './store';

/** What keeps samples from being stored or read back. None of it stops a run. */
export function metricsProblems(knowledge: Knowledge): Problem[] {
  const { name, refusal } = currentStore(knowledge);
  const ofStore = refusal ? [refusal] : name === 'shared' ? knowledge.part(readSharedHistory).problems : [];
  const toggles = new Toggles(knowledge, toggleContextOf(knowledge));
  const ofRepos = [...knowledge.workspace.repos.keys()].flatMap((repo) => {
    const setting = toggles.find(STORE_TOGGLE, repo);
    if (!setting || setting.value === name) return [];
    const message = `metrics_store is ${setting.value} for ${repo}, which has no effect: all repositories use ${name}.`;
    return [{ message, next: 'Remove that choice, or make it for the workspace.', source: setting.at ?? undefined }];
  });
  return [...ofStore, ...ofRepos];
}
