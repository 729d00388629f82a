import path from 'node:path';
import type { ChangeSet } from '@/lib/engine/check-changes/change-set';
import type { Knowledge } from '@/lib/engine/knowledge';
import { commandOf, covers, readGates } from '@/lib/engine/packs/gates';
import { TEAM, Toggles } from '@/lib/engine/toggles/resolve';
import type { UnitLocation, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { isFile, readText } from '@/lib/system/files';
import { collectProblem } from '@/lib/system/problems';
import { escapeRegExp } from '@/lib/system/words';
import { renderCommand } from './variables';

const PACK_SCRIPT = /\$\{pack\.dir\}"?\/([\w./-]+)/g;
const FOLDER = /\$\{(repo\.abspath|deck\.root|repos\.([^}]+)\.path)\}/g;

/**
 * What the gates run in one checkout, with its folders as paths from where each runs. They are the same on every
 * machine. A pack's script follows the command that names it, since it may call the checkout's own scripts.
 */
export function gateCommands(
  team: Knowledge,
  locator: UnitLocator,
  units: readonly UnitLocation[],
): ChangeSet['gates'] {
  const { workspace } = team;
  const toggles = new Toggles(team, TEAM);
  const prefixes = new Map(units.map(({ name, prefix }) => [name, prefix]));
  const fromRoot = path.relative(workspace.root, units[0]?.checkout?.registeredTop ?? workspace.root);
  const ownFolder = fromRoot ? new RegExp(`(?<![\\w./-])(?:\\./)*${escapeRegExp(fromRoot)}(?![\\w.-])`, 'g') : null;
  return team.part(readGates).flatMap((gate) => {
    const packDir = gate.home.dir;
    const scripts = [...commandOf(gate).matchAll(PACK_SCRIPT)].map(([, file = '']) => path.join(packDir, file));
    const texts = team.read(() => scripts.filter(isFile).map((file) => collectProblem([], () => readText(file)) ?? ''));
    const places = gate.entry.per_repo?.trim() ? units.filter(({ name }) => covers(gate, name)) : [null];
    return places.map((unit) => {
      const dir = unit?.prefix ?? '';
      const { portable } = renderCommand(commandOf(gate), { workspace, toggles, locator, packDir, repo: unit });
      const command = portable.replace(FOLDER, (whole, variable: string, name: string | undefined) => {
        if (variable === 'deck.root') return unit ? (fromRoot ? whole : path.relative(dir, '') || '.') : '.';
        const prefix = name === undefined ? dir : prefixes.get(name);
        return prefix === undefined ? whole : path.relative(dir, prefix) || '.';
      });
      const all = [command, ...texts].join('\n');
      // A `once` gate runs in the root, and names the checkout by its folder.
      return { id: gate.id, dir, command: unit || !ownFolder ? all : all.replace(ownFolder, '.') };
    });
  });
}
