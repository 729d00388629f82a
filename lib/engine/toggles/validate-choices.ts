import { suggestName } from '@/lib/system/nearest';
import { type KeyPath, readYaml } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { ASK } from './catalog';
import { type Choices, choiceAt, choicesFile, idsAt, misplacedValues, type Place, placesIn } from './choices';
import { choicesFileSchema } from './schema';
import type { CatalogCheck, Findings } from './validate-catalog';

/** Checks every block of the choices file that holds `top`, whichever scope or repository is in use. */
export function checkChoices(check: CatalogCheck, byScope: ReadonlyMap<string | null, CatalogCheck>, top: Place): void {
  const yaml = readYaml(choicesFile(check.workspace, top));
  const choices = { yaml, data: parseFile(yaml, choicesFileSchema, check.found.warnings) };
  check.found.errors.push(...misplacedValues(choices));
  for (const place of placesIn(choices, top)) {
    const own = place.layer === 'scope' && byScope.get(place.name);
    checkBlock(check, own ? [own] : [...byScope.values()], choices, place);
  }
}

/** A choice is sound when one of the catalogs under which it is read allows it. */
function checkBlock(check: CatalogCheck, readers: readonly CatalogCheck[], choices: Choices, place: Place): void {
  const report = (kind: keyof Findings, keys: KeyPath, message: string, next: string): void => {
    check.found[kind].push({ message, next, source: choices.yaml.sourceOf(keys) });
  };
  const { scopes, repos } = check.workspace;
  if (place.layer === 'scope' && !scopes.has(place.name)) {
    const message = `The scope "${place.name}" is not declared, so its choices never apply.`;
    report('errors', ['scopes', place.name], message, suggestName(place.name, scopes.keys()));
  }
  if (place.layer === 'repo' && !repos.has(place.name)) {
    const message = `The repository "${place.name}" is not declared, so its choices never apply.`;
    report('warnings', ['repos', place.name], message, suggestName(place.name, repos.keys()));
  }
  for (const id of idsAt(choices, place)) {
    const { value, reason, valueKeys, reasonKeys } = choiceAt(choices, place, id);
    const slips = readers.map((reader) => reader[place.team ? 'sharedSlip' : 'slip'](id, value ?? ASK));
    const slip = slips.every(Boolean) && slips[0];
    if (slip) {
      report('errors', value === undefined ? reasonKeys : valueKeys, slip.message, slip.next);
    } else if (id === 'profile' && (place.layer === 'repo' || (value === undefined && reason === undefined))) {
      const next = 'Write "profile:" at the top of the file, or beside the "values" of a scope.';
      report('warnings', valueKeys, 'A profile is not read from here.', next);
    } else if (value === undefined) {
      report('warnings', reasonKeys, `${id} has a reason here, but no value.`, 'Add the value, or remove the reason.');
    } else if (check.catalog.toggles.get(id)?.team_only && !place.team) {
      const next = `Remove it here, and run "deck toggle set ${id} VALUE --team".`;
      report('warnings', valueKeys, `${id} is read from the team's choices only.`, next);
    }
  }
}
