import { quote } from 'shlex';
import { VARIABLE, variablesIn } from '@/lib/engine/packs/gates';
import { ASK } from '@/lib/engine/packs/toggles';
import { isSecretSetting, type Toggles } from '@/lib/engine/toggles/resolve';
import type { UnitLocator } from '@/lib/engine/workspace/unit-locator';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { suggestName } from '@/lib/system/nearest';
import { valueAt } from '@/lib/system/yaml-read';

// They differ from one machine to the next, so they are no part of a gate's definition.
const MACHINE_SPECIFIC =
  /^(repo\.abspath|(repos|path|target)\..*|toggle\.target|deck\.root|pack\.dir|workspace\.(paths|targets|packs_root)(\..*)?)$/;

/** Those of them that lead into the workspace, and so to the same content everywhere. */
const IN_WORKSPACE = /^(repo\.abspath|repos\..*|deck\.root|pack\.dir|workspace\.packs_root)$/;

interface Bindings {
  workspace: Workspace;
  toggles: Toggles;
  locator: UnitLocator;
  packDir: string;
  repo: { name: string; dir: string | null } | null;
}

interface Unresolved {
  name: string;
  /** What would give it a value. */
  next: string;
}

export interface RenderedCommand {
  command: string;
  /** The same, with the variables of this machine left as they are written. */
  portable: string;
  /** The variables that make up the definition, by name. */
  values: Record<string, string>;
  unresolved: Unresolved[];
  /** It holds a secret, a host or an outside folder of one machine, which the definition leaves out. */
  hasLocalValue: boolean;
}

type Lookup = { value: string; private?: boolean } | { next: string };

/** Substitutes in one pass, so a value is never read as another variable. */
export function renderCommand(template: string, bindings: Bindings): RenderedCommand {
  const values: Record<string, string> = {};
  const unresolved: Unresolved[] = [];
  const command = template.replace(VARIABLE, (whole, prefix: string, key: string) => {
    const name = `${prefix}.${key}`;
    const found = lookUp(prefix, key, bindings);
    if ('next' in found) unresolved.push({ name: whole, next: found.next });
    else if (!MACHINE_SPECIFIC.test(name) && !found.private) values[name] = found.value;
    return 'value' in found ? found.value : whole;
  });
  const portable = template.replace(
    VARIABLE,
    (whole, prefix: string, key: string) => values[`${prefix}.${key}`] ?? whole,
  );
  const hasLocalValue = variablesIn(template).some((name) => !Object.hasOwn(values, name) && !IN_WORKSPACE.test(name));
  return { command, portable, values, unresolved, hasLocalValue };
}

function lookUp(prefix: string, key: string, bindings: Bindings): Lookup {
  const { workspace, locator, packDir } = bindings;
  if (prefix === 'repos') return folderOf(key, bindings);
  if (prefix === 'repo') return repoValue(key, bindings);
  if (prefix === 'toggle') return toggleValue(key, bindings);
  if (prefix === 'target') return targetValue(key, bindings);
  if (prefix === 'workspace')
    return declaredValue(workspace, key.split('.'), `Give "${key}" a value in the descriptor.`);
  if (prefix === 'path') {
    const value = workspace.paths.get(key);
    return value ? { value } : { next: `Add "${key}" under "paths" in machine.yaml.` };
  }
  if (prefix === 'deck' && key === 'root') return { value: locator.root };
  if (prefix === 'pack' && key === 'dir') return { value: locator.packDir(packDir) };
  return { next: 'Use repo.*, repos.NAME.path, workspace.*, toggle.*, target.*, path.*, pack.dir or deck.root.' };
}

/** `${repos.NAME.path}`: the folder in which this run has a repository. */
function folderOf(key: string, { workspace, locator }: Bindings): Lookup {
  const name = /^(.+)\.path$/.exec(key)?.[1];
  if (name === undefined) return { next: 'Write it as ${repos.NAME.path}.' };
  if (!workspace.repos.has(name)) return { next: suggestName(name, workspace.repos.keys()) };
  const { dir } = locator.of(name);
  return dir ? { value: dir } : { next: `Give ${name} a "path" in the descriptor.` };
}

function repoValue(key: string, { workspace, repo }: Bindings): Lookup {
  if (!repo) return { next: 'Use it in a "per_repo" command.' };
  if (key === 'name') return { value: repo.name };
  if (key === 'abspath' && repo.dir) return { value: repo.dir };
  // A repository with no edges has an empty list of them, written or not.
  if (key === 'impacts' || key === 'couples') return { value: shellWords(workspace.repos.get(repo.name)?.[key] ?? []) };
  const next = `Give ${repo.name} a "${key}" in the descriptor.`;
  return declaredValue(workspace, ['repos', repo.name, ...key.split('.')], next);
}

function toggleValue(id: string, { toggles, repo }: Bindings): Lookup {
  const toggle = toggles.catalog.toggles.get(id);
  if (!toggle) return { next: suggestName(id, toggles.catalog.toggles.keys()) };
  const setting = toggles.find(id, repo?.name ?? null);
  if (!setting?.value) return { next: `Run "deck toggle set ${id} VALUE".` };
  const problem = toggles.problemWith(id, setting);
  if (problem) return { next: `${problem.message} ${problem.next}` };
  return { value: setting.value, private: isSecretSetting(toggle, setting) };
}

function targetValue(key: string, { workspace, toggles, repo }: Bindings): Lookup {
  const chosen = toggles.find('target', repo?.name ?? null)?.value ?? ASK;
  const index = workspace.targets.findIndex(({ host, alias }) => chosen === host || chosen === alias);
  if (index >= 0)
    return declaredValue(workspace, ['targets', index, ...key.split('.')], `Give the target ${chosen} a "${key}".`);
  if (workspace.targets.length === 0) return { next: 'Declare a host under "targets" in machine.yaml.' };
  return { next: `Choose a declared target: "${toggles.commandToSet('target', 'HOST')}".` };
}

function declaredValue({ data }: Workspace, keys: readonly (string | number)[], next: string): Lookup {
  const [text, typed] = [valueAt(data.text, keys), valueAt(data.typed, keys)];
  // Spelled as existing gate scripts compare it.
  if (typeof typed === 'boolean') return { value: typed ? 'True' : 'False' };
  if (typeof text === 'string' && text !== '') return { value: text };
  return Array.isArray(text) && text.every((item) => typeof item === 'string') ? { value: shellWords(text) } : { next };
}

const shellWords = (items: readonly string[]): string => items.map((item) => quote(item)).join(' ');
