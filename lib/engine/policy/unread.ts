import type { Knowledge } from '@/lib/engine/knowledge';
import { readPacks } from '@/lib/engine/packs/load';
import { DEFAULT_PROFILE, mergeCatalog } from '@/lib/engine/packs/toggles';
import { unreadFiles, unreadFolders } from '@/lib/engine/packs/unread-files';
import { unreadInCatalog, unreadInDescriptor, unreadInGates, valuelessGates } from '@/lib/engine/packs/unread-keys';
import { CatalogCheck, checkChoices, type Findings } from '@/lib/engine/toggles/validate';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { isInside } from '@/lib/system/files';
import { packagePath } from '@/lib/system/package';
import { collectProblem, type Problem, uniqueProblems } from '@/lib/system/problems';
import { readYaml, valueAt } from '@/lib/system/yaml-read';

/** What the team wrote down that deck does not read, where that could hide a check or a demand. */
export function unreadDemands(knowledge: Knowledge): Problem[] {
  // A file that cannot be read at all is refused by whatever needs it, and hides nothing else here.
  const tried = (find: () => Problem[]): Problem[] => collectProblem([], find) ?? [];
  const set = collectProblem([], () => knowledge.part(readPacks));
  if (!set) return [];
  const { workspace } = knowledge;
  const packs = [...set.packs, ...set.dormant];
  const found = [
    ...tried(() => unreadFiles(workspace, packs)),
    ...tried(() => unreadFolders(workspace, packs)),
    ...packs.flatMap((pack) => [...tried(() => unreadInGates(workspace, pack)), ...tried(() => unreadInCatalog(pack))]),
    ...tried(() => unreadInDescriptor(knowledge, packs)),
    ...tried(() => valuelessGates(knowledge)),
    ...tried(() => unreadChoices(knowledge)),
  ];
  return uniqueProblems(found);
}

/** A scope's pack may declare what the workspace lacks. Each scope costs a reading of its own, so they come second. */
function unreadChoices(knowledge: Knowledge): Problem[] {
  const scopes = [...knowledge.workspace.scopes.values()].flatMap(({ name, rival }) => (rival ? [] : name));
  const plain = choiceErrors(knowledge, []);
  return plain.length > 0 && scopes.length > 0 ? choiceErrors(knowledge, scopes) : plain;
}

/** What `toggle validate` refuses in the team's choices, and in the profile that they name. */
function choiceErrors(knowledge: Knowledge, scopes: readonly string[]): Problem[] {
  const found: Findings = { errors: [], warnings: [] };
  const checkUnder = (scope: string | null): CatalogCheck => {
    const view = knowledge.underScope(scope);
    return new CatalogCheck(view.part(mergeCatalog), view.workspace, found);
  };
  const plain = checkUnder(null);
  const checks = new Map<string | null, CatalogCheck>([
    [null, plain],
    ...scopes.map((name) => [name, checkUnder(name)] as const),
  ]);
  checkChoices(plain, checks, { layer: 'workspace', name: null, team: true });

  const chosen = valueAt(readYaml(teamChoicesFile(knowledge.workspace)).text, ['profile']);
  const profile = plain.catalog.profiles.get(typeof chosen === 'string' ? chosen : DEFAULT_PROFILE);
  if (!profile || isInside(packagePath('packs', 'core'), profile.yaml.file)) return found.errors;
  for (const [id, value] of Object.entries(profile.values)) {
    const slips = [...checks.values()].map((check) => check.sharedProblemWith(id, value));
    const [slip] = slips;
    if (!slip || !slips.every(Boolean)) continue;
    const source = profile.yaml.sourceOf(['profiles', profile.name, 'values', id]);
    found.errors.push({ message: `The profile ${profile.name}: ${slip.message}`, next: slip.next, source });
  }
  return found.errors;
}
