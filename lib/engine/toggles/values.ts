import { ASK, type Catalog, ladderOf, type Toggle } from '@/lib/engine/packs/toggles';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { parseBoolean } from '@/lib/system/yaml-schema';

/** The value of a `values_from: ladder` toggle that names no rung. */
const NO_RUNG = 'none';

function isBool({ type, values }: Toggle): boolean {
  return type === 'bool' || (type === undefined && [...(values ?? [])].sort().join() === 'false,true');
}

/** One spelling for each value: `yes` and `on` are `true` for a bool toggle, and stay as typed for any other. */
export function canonical(toggle: Toggle, value: string): string {
  return isBool(toggle) ? String(parseBoolean(value) ?? value) : value;
}

/** The values to choose from; null when any text or number will do. */
export function valuesOf(toggle: Toggle, catalog: Catalog, workspace: Workspace): string[] | null {
  if (toggle.values_from === 'workspace.targets') return workspace.targets.map(({ host }) => host);
  if (toggle.values_from === 'profiles') return [...catalog.profiles.keys()];
  if (toggle.values_from === 'ladder') return [NO_RUNG, ...ladderOf(catalog)];
  return isBool(toggle) ? ['true', 'false'] : (toggle.values ?? null);
}

/** Why a value cannot be used, or null when it can. */
export function valueProblem(toggle: Toggle, given: string, catalog: Catalog, workspace: Workspace): Problem | null {
  const value = canonical(toggle, given);
  if (value === ASK) return null;
  const message = `"${value}" is not a value of ${toggle.id}.`;
  const values = valuesOf(toggle, catalog, workspace);
  if (toggle.values_from === 'workspace.targets') {
    const names = workspace.targets.flatMap(({ host, alias }) => (alias ? [host, alias] : [host]));
    if (names.includes(value)) return null;
    return {
      message: `"${value}" is not among the declared targets.`,
      next: `${suggestName(value, names)} Add hosts under "targets".`,
    };
  }
  if (values) return values.includes(value) ? null : { message, next: suggestName(value, values) };
  if (toggle.type !== 'int') return null;
  const { min = -Infinity, max = Infinity } = toggle;
  if (/^-?\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return null;
  const bounds = [Number.isFinite(min) ? ` from ${min}` : '', Number.isFinite(max) ? ` up to ${max}` : ''];
  return { message, next: `Use a whole number${bounds.join('')}.` };
}

/** Nothing limits its value. */
export function isFreeText({ type, values, values_from }: Toggle): boolean {
  return !values && !values_from && type !== 'bool' && type !== 'int';
}
