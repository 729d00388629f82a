import type { Knowledge } from '@/lib/engine/knowledge';
import { mergeGates, sourceOf } from '@/lib/engine/packs/gates';
import { refuseCollisions } from '@/lib/engine/packs/overlap';
import { mergeCatalog } from '@/lib/engine/packs/toggles';
import { isDeckError } from '@/lib/system/errors';
import { isInside } from '@/lib/system/files';
import { packagePath } from '@/lib/system/package';
import { distinct } from '@/lib/system/problems';
import { type Place, tasksWithChoices } from './choices';
import { unservedValues, wantedBy } from './served';
import { CatalogCheck, type Findings } from './validate-catalog';
import { checkChoices } from './validate-choices';
import { valuesOf } from './values';

/** Checks the catalog, the profiles and every choices file. A file that cannot be read is an error, and the rest goes on. */
export function validateToggles(knowledge: Knowledge): Findings {
  const { workspace } = knowledge;
  const found: Findings = { errors: [], warnings: [] };
  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      if (!isDeckError(error)) throw error;
      found.errors.push({ message: error.message, next: error.next, source: error.source });
    }
  };
  // A scope's pack adds toggles and gates, so each scope has a catalog of its own.
  const checks = new Map<string | null, CatalogCheck>();
  for (const scope of [null, ...workspace.scopes.keys()]) {
    attempt(() => {
      const view = knowledge.underScope(scope);
      const catalog = view.part(mergeCatalog);
      const check = new CatalogCheck(catalog, view.workspace, found);
      checks.set(scope, check);
      found.warnings.push(...catalog.slips);
      for (const collision of catalog.collisions) attempt(() => refuseCollisions([collision]));
      for (const toggle of catalog.toggles.values()) attempt(() => check.entry(toggle));
      checkProfiles(check);
      checkCommands(check, view);
    });
  }
  const files: Place[] = [
    ...[true, false].map((team): Place => ({ layer: 'workspace', name: null, team })),
    ...tasksWithChoices(workspace).map((name): Place => ({ layer: 'task', name, team: false })),
  ];
  const plain = checks.get(null);
  if (plain) for (const top of files) attempt(() => checkChoices(plain, checks, top));
  return { errors: distinct(found.errors), warnings: distinct(found.warnings) };
}

function checkProfiles(check: CatalogCheck): void {
  for (const { name, values, yaml } of check.catalog.profiles.values()) {
    for (const [id, value] of Object.entries(values)) {
      const slip = check.sharedSlip(id, value);
      const source = yaml.sourceOf(['profiles', name, 'values', id]);
      if (!slip) continue;
      const message = `The profile ${name}: ${slip.message}`;
      // Nobody can edit a profile that ships with deck, and it does no harm until it is chosen.
      const next = `Before you choose it, give ${name} its own values in config/profiles.yaml of a pack.`;
      if (isInside(packagePath('packs', 'core'), yaml.file)) check.found.warnings.push({ message, next, source });
      else check.found.errors.push({ message, next: slip.next, source });
    }
  }
}

function checkCommands({ catalog, workspace, found }: CatalogCheck, knowledge: Knowledge): void {
  const { gates } = knowledge.part(mergeGates);
  for (const toggle of catalog.toggles.values()) {
    const neighbour = gates.find((gate) => wantedBy(gate, toggle));
    if (!neighbour) continue;
    for (const value of unservedValues(toggle, valuesOf(toggle, catalog, workspace) ?? [], gates)) {
      found.warnings.push({
        message: `${toggle.id}: No gate serves the value "${value}", though gates serve others. Choosing it runs none of them.`,
        next: `Add a gate with "when: { ${toggle.id}: ${value} }", or list the value under the toggle's "idle_values".`,
        source: sourceOf(neighbour, 'when', toggle.id),
      });
    }
  }
}
