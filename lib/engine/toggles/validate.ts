import type { Knowledge } from '@/lib/engine/knowledge';
import { mergeGates, sourceOf } from '@/lib/engine/packs/gates';
import { refuseCollisions } from '@/lib/engine/packs/overlap';
import { choicesFileSchema, type ToggleEntry } from '@/lib/engine/packs/schemas/toggles';
import {
  ASK,
  type Catalog,
  CORE,
  declarationOf,
  mergeCatalog,
  sourceOfKey,
  type Toggle,
} from '@/lib/engine/packs/toggles';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { isInside } from '@/lib/system/files';
import { nearMissOf, suggestName } from '@/lib/system/nearest';
import { packagePath } from '@/lib/system/package';
import { collectProblem, type Problem, uniqueProblems } from '@/lib/system/problems';
import { isRecord, type KeyPath, readYaml, type YamlFile } from '@/lib/system/yaml-read';
import { parseFile } from '@/lib/system/yaml-schema';
import {
  type Choices,
  choiceAt,
  choicesFile,
  type FileLayer,
  fileLayersIn,
  idsAt,
  misplacedValues,
  taskLayer,
  tasksWithChoices,
  workspaceLayer,
} from './choices';
import { asksForTarget, HEADER_LENGTH } from './questions';
import { unservedValues, wantedBy } from './unserved-values';
import { canonical, valueProblem, valuesOf } from './values';

/** Checks the catalog, the profiles and every choices file. A file that cannot be read is an error, and the rest goes on. */
export function validateToggles(knowledge: Knowledge): Findings {
  const { workspace } = knowledge;
  const found: Findings = { errors: [], warnings: [] };
  const attempt = (step: () => void): void => void collectProblem(found.errors, step);
  // A scope's pack adds toggles and gates, so each scope has a catalog of its own.
  const checks = new Map<string | null, CatalogCheck>();
  for (const scope of [null, ...workspace.scopes.keys()]) {
    attempt(() => {
      const view = knowledge.underScope(scope);
      const catalog = view.part(mergeCatalog);
      const check = new CatalogCheck(catalog, view.workspace, found);
      checks.set(scope, check);
      found.warnings.push(...catalog.typos);
      for (const collision of catalog.collisions) attempt(() => refuseCollisions([collision]));
      for (const toggle of catalog.toggles.values()) attempt(() => check.entry(toggle));
      checkProfiles(check);
      checkCommands(check, view);
    });
  }
  const files: FileLayer[] = [...[true, false].map(workspaceLayer), ...tasksWithChoices(workspace).map(taskLayer)];
  const plain = checks.get(null);
  if (plain) for (const top of files) attempt(() => checkChoices(plain, checks, top));
  return { errors: uniqueProblems(found.errors), warnings: uniqueProblems(found.warnings) };
}

function checkProfiles(check: CatalogCheck): void {
  for (const { name, values, yaml } of check.catalog.profiles.values()) {
    for (const [id, value] of Object.entries(values)) {
      const problem = check.sharedProblemWith(id, value);
      const source = yaml.sourceOf(['profiles', name, 'values', id]);
      if (!problem) continue;
      const message = `The profile ${name}: ${problem.message}`;
      // Nobody can edit a profile that ships with deck, and it does no harm until it is chosen.
      const next = `Before you choose it, give ${name} its own values in config/profiles.yaml of a pack.`;
      if (isInside(packagePath('packs', 'core'), yaml.file)) check.found.warnings.push({ message, next, source });
      else check.found.errors.push({ message, next: problem.next, source });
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

const MOST_OPTIONS = 4;
const LABEL_WORDS = 5;

export interface Findings {
  errors: Problem[];
  warnings: Problem[];
}

/** Checks the entries of one catalog, and the values that other files give them. */
export class CatalogCheck {
  constructor(
    readonly catalog: Catalog,
    readonly workspace: Workspace,
    readonly found: Findings,
  ) {}

  /** Why a toggle cannot have a value. */
  problemWith(id: string, value: string): Problem | null {
    const toggle = this.catalog.toggles.get(id);
    if (!toggle) return { message: `Unknown toggle "${id}".`, next: suggestName(id, this.catalog.toggles.keys()) };
    return valueProblem(toggle, value, this.catalog, this.workspace);
  }

  /** The same for a file that every machine reads: the targets differ among them, so an unknown one is no mistake. */
  sharedProblemWith(id: string, value: string): Problem | null {
    return this.catalog.toggles.get(id)?.values_from === 'workspace.targets' ? null : this.problemWith(id, value);
  }

  entry(toggle: Toggle): void {
    const { groups, stages } = this.catalog;
    const error = this.reporter(toggle, 'errors');
    if (toggle.group === undefined)
      error('id', 'It has no group.', `Add "group:" with one of: ${[...groups.keys()].join(', ')}.`);
    else if (!groups.has(toggle.group))
      error('group', `Unknown group "${toggle.group}".`, suggestName(toggle.group, groups.keys()));
    for (const stage of (toggle.stage ?? []).filter((each) => !stages.includes(each))) {
      error('stage', `Unknown stage "${stage}".`, suggestName(stage, stages));
    }
    for (const [id, wanted] of Object.entries(toggle.depends_on ?? {})) {
      const problem = [...wanted, ASK].map((value) => this.sharedProblemWith(id, value)).find(Boolean);
      // A pack may shorten the ladder. A core toggle that waits for a dropped rung is then never asked, which is right.
      if (declarationOf(toggle, 'depends_on').pack === CORE) continue;
      if (problem) error('depends_on', `Its depends_on is wrong. ${problem.message}`, problem.next);
    }
    for (const key of ['default', 'askable_values', 'idle_values'] as const) {
      const problem = [toggle[key] ?? []]
        .flat()
        .map((value) => this.sharedProblemWith(toggle.id, value))
        .find(Boolean);
      if (problem) error(key, `Its ${key} is wrong. ${problem.message}`, problem.next);
    }
    if (toggle.group === 'security' && toggle.default === ASK) {
      error(
        'default',
        'A security toggle must hold when nobody answers, so it cannot default to ask.',
        'Make its safest value the default.',
      );
    }
    if (toggle.askable !== false) this.question(toggle);
  }

  private question(toggle: Toggle): void {
    const [error, warn] = [this.reporter(toggle, 'errors'), this.reporter(toggle, 'warnings')];
    const { question } = toggle;
    if (!question && !toggle.options_from && !toggle.values_from) {
      error('askable', 'It can be asked, but has no question.', 'Add "question:", or "askable: false".');
    }
    if ([...(question?.header ?? '')].length > HEADER_LENGTH) {
      error('question', `Its header "${question?.header}" is too long.`, `Shorten it to ${HEADER_LENGTH} characters.`);
    }
    const fixed = toggle.values_from ? null : valuesOf(toggle, this.catalog, this.workspace);
    const asked = (toggle.askable_values ?? fixed ?? [])
      .map((value) => canonical(toggle, value))
      .filter((value) => value !== ASK);
    const options = question?.options ?? [];
    const count = Math.max(asked.length, options.length);
    if (count > MOST_OPTIONS) {
      const next = `Name up to ${MOST_OPTIONS} under "askable_values", and give only those an option.`;
      error('values', `Its question has ${count} answers, and there is room for ${MOST_OPTIONS}.`, next);
    }
    for (const { value, label = '' } of options) {
      const problem = this.sharedProblemWith(toggle.id, value);
      if (problem)
        error('question', `Its question offers an answer that cannot be set. ${problem.message}`, problem.next);
      if (label.trim().split(/\s+/).length > LABEL_WORDS) {
        warn('question', `The label "${label}" is over ${LABEL_WORDS} words.`, 'Move the detail to "description".');
      }
    }
    if (!question || asksForTarget(toggle)) return;
    for (const value of asked.filter((each) => !options.some((option) => canonical(toggle, option.value) === each))) {
      warn(
        'values',
        `The value "${value}" has no option in its question.`,
        'Add one under "question.options", or leave the value out of "askable_values".',
      );
    }
  }

  reporter(toggle: Toggle, kind: keyof Findings): (key: keyof ToggleEntry, message: string, next: string) => void {
    return (key, message, next) => {
      this.found[kind].push({ message: `${toggle.id}: ${message}`, next, source: sourceOfKey(toggle, key) });
    };
  }
}

/** Checks every block of the choices file that holds `top`, whichever scope or repository is in use. */
export function checkChoices(
  check: CatalogCheck,
  byScope: ReadonlyMap<string | null, CatalogCheck>,
  top: FileLayer,
): void {
  const yaml = readYaml(choicesFile(check.workspace, top));
  const choices = { yaml, data: parseFile(yaml, choicesFileSchema, check.found.warnings) };
  check.found.errors.push(...misplacedValues(choices));
  const ids = new Set([...byScope.values()].flatMap(({ catalog }) => [...catalog.toggles.keys()]));
  check.found.errors.push(...unreadTopKeys(yaml, ids));
  for (const fileLayer of fileLayersIn(choices, top)) {
    const own = fileLayer.layer === 'scope' && byScope.get(fileLayer.name);
    checkBlock(check, own ? [own] : [...byScope.values()], choices, fileLayer);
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
function checkBlock(
  check: CatalogCheck,
  readers: readonly CatalogCheck[],
  choices: Choices,
  fileLayer: FileLayer,
): void {
  const report = (kind: keyof Findings, keys: KeyPath, message: string, next: string): void => {
    check.found[kind].push({ message, next, source: choices.yaml.sourceOf(keys) });
  };
  const { scopes, repos } = check.workspace;
  // What the team chose in vain may be a demand on every task.
  const unread = fileLayer.team ? 'errors' : 'warnings';
  if (fileLayer.layer === 'scope' && !scopes.has(fileLayer.name)) {
    const message = `The scope "${fileLayer.name}" is not declared, so its choices never apply.`;
    report('errors', ['scopes', fileLayer.name], message, suggestName(fileLayer.name, scopes.keys()));
  }
  if (fileLayer.layer === 'repo' && !repos.has(fileLayer.name)) {
    const message = `The repository "${fileLayer.name}" is not declared, so its choices never apply.`;
    report(unread, ['repos', fileLayer.name], message, suggestName(fileLayer.name, repos.keys()));
  }
  for (const id of idsAt(choices, fileLayer)) {
    const { value, reason, valueKeys, reasonKeys } = choiceAt(choices, fileLayer, id);
    const problems = readers.map((reader) =>
      reader[fileLayer.team ? 'sharedProblemWith' : 'problemWith'](id, value ?? ASK),
    );
    const problem = problems.every(Boolean) && problems[0];
    if (problem) {
      report('errors', value === undefined ? reasonKeys : valueKeys, problem.message, problem.next);
    } else if (id === 'profile' && (fileLayer.layer === 'repo' || (value === undefined && reason === undefined))) {
      const next = 'Write "profile:" at the top of the file, or beside the "values" of a scope.';
      report(unread, valueKeys, 'A profile is not read from here.', next);
    } else if (value === undefined) {
      report('warnings', reasonKeys, `${id} has a reason here, but no value.`, 'Add the value, or remove the reason.');
    } else if (check.catalog.toggles.get(id)?.team_only && !fileLayer.team) {
      const next = `Remove it here, and run "deck toggle set ${id} VALUE --team".`;
      report('warnings', valueKeys, `${id} is read from the team's choices only.`, next);
    }
  }
}
