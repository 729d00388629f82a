import { choicesFileSchema } from '@/lib/engine/packs/schemas/toggles';
import { ASK } from '@/lib/engine/packs/toggles';
import { nearMissOf, suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { isRecord, type KeyPath, readYaml, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import { type Choices, choiceAt, choicesFile, idsAt, misplacedValues, type Place, placesIn } from './choices';
import type { CatalogCheck, Findings } from './validate-catalog';

/** Checks every block of the choices file that holds `top`, whichever scope or repository is in use. */
export function checkChoices(check: CatalogCheck, byScope: ReadonlyMap<string | null, CatalogCheck>, top: Place): void {
  const yaml = readYaml(choicesFile(check.workspace, top));
  const choices = { yaml, data: parseFile(yaml, choicesFileSchema, check.found.warnings) };
  check.found.errors.push(...misplacedValues(choices));
  const ids = new Set([...byScope.values()].flatMap(({ catalog }) => [...catalog.toggles.keys()]));
  check.found.errors.push(...unreadTopKeys(yaml, ids));
  for (const place of placesIn(choices, top)) {
    const own = place.layer === 'scope' && byScope.get(place.name);
    checkBlock(check, own ? [own] : [...byScope.values()], choices, place);
  }
}

/** Choices at the top of the file, or under a key that is not one of its own. A key that only holds an anchor starts with `x-`. */
function unreadTopKeys(yaml: YamlFile, ids: ReadonlySet<string>): Problem[] {
  const own = Object.keys(choicesFileSchema.shape);
  const holdsChoice = (value: unknown): boolean =>
    Array.isArray(value)
      ? value.some(holdsChoice)
      : isRecord(value) && Object.entries(value).some(([key, below]) => ids.has(key) || holdsChoice(below));
  return Object.entries(isRecord(yaml.text) ? yaml.text : {}).flatMap(([key, value]): Problem[] => {
    if (own.includes(key) || key.startsWith('x-') || value === null) return [];
    const meant = nearMissOf(key, own);
    if (meant === 'reasons' || meant === 'version') return [];
    const id = ids.has(key) ? key : nearMissOf(key, ids);
    if (!meant && !id && !holdsChoice(value)) return [];
    const next = meant ? `Did you mean "${meant}"?` : `Write it as "values: { ${id ?? 'TOGGLE'}: … }".`;
    return [{ message: `deck does not read the key "${key}".`, next, source: yaml.sourceOf([key]) }];
  });
}

/** A choice is sound when one of the catalogs under which it is read allows it. */
function checkBlock(check: CatalogCheck, readers: readonly CatalogCheck[], choices: Choices, place: Place): void {
  const report = (kind: keyof Findings, keys: KeyPath, message: string, next: string): void => {
    check.found[kind].push({ message, next, source: choices.yaml.sourceOf(keys) });
  };
  const { scopes, repos } = check.workspace;
  // What the team chose in vain may be a demand on every task.
  const unread = place.team ? 'errors' : 'warnings';
  if (place.layer === 'scope' && !scopes.has(place.name)) {
    const message = `The scope "${place.name}" is not declared, so its choices never apply.`;
    report('errors', ['scopes', place.name], message, suggestName(place.name, scopes.keys()));
  }
  if (place.layer === 'repo' && !repos.has(place.name)) {
    const message = `The repository "${place.name}" is not declared, so its choices never apply.`;
    report(unread, ['repos', place.name], message, suggestName(place.name, repos.keys()));
  }
  for (const id of idsAt(choices, place)) {
    const { value, reason, valueKeys, reasonKeys } = choiceAt(choices, place, id);
    const slips = readers.map((reader) => reader[place.team ? 'sharedSlip' : 'slip'](id, value ?? ASK));
    const slip = slips.every(Boolean) && slips[0];
    if (slip) {
      report('errors', value === undefined ? reasonKeys : valueKeys, slip.message, slip.next);
    } else if (id === 'profile' && (place.layer === 'repo' || (value === undefined && reason === undefined))) {
      const next = 'Write "profile:" at the top of the file, or beside the "values" of a scope.';
      report(unread, valueKeys, 'A profile is not read from here.', next);
    } else if (value === undefined) {
      report('warnings', reasonKeys, `${id} has a reason here, but no value.`, 'Add the value, or remove the reason.');
    } else if (check.catalog.toggles.get(id)?.team_only && !place.team) {
      const next = `Remove it here, and run "deck toggle set ${id} VALUE --team".`;
      report('warnings', valueKeys, `${id} is read from the team's choices only.`, next);
    }
  }
}
