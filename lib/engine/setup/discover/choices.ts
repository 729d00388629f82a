import type { Knowledge } from '@/lib/engine/knowledge';
import { readGates } from '@/lib/engine/packs/gates';
import { ladderOf } from '@/lib/engine/packs/toggles';
import { choiceAt, workspaceLayer } from '@/lib/engine/toggles/choices';
import { isChosen, Toggles } from '@/lib/engine/toggles/resolve';
import { teamChoicesFile } from '@/lib/engine/workspace/workspace';
import { listOf } from '@/lib/system/words';
import type { Draft } from './draft';
import type { UncheckedUnit } from './gates';
import type { CheckoutManifests } from './manifests';
import type { Choose, Discovery } from './schema';

type Choice = Discovery['choices'][number];
type Wanted = Pick<Choice, 'key' | 'value' | 'before' | 'why'>;

const NEW_FILE = `# The team's choices. "deck toggle set --team" writes here.\n`;
const TESTS_RUNG = 'build';

interface Findings {
  checkouts: readonly CheckoutManifests[];
  /** The rungs of the gates that were just added. */
  rungs: readonly string[];
  unchecked: readonly UncheckedUnit[];
}

/** Records what the team has to choose for the found gates to run, and for a monorepo's tasks to run side by side. */
export function discoverChoices(draft: Draft, { checkouts, rungs, unchecked }: Findings, choose: Choose): Choice[] {
  const { knowledge } = draft;
  const { workspace } = knowledge;
  const toggles = new Toggles(knowledge, { tasks: [], vars: {} });
  const wanted = [levelFor(knowledge, toggles, rungs), collisionsFor(toggles, checkouts)].flatMap((each) => each ?? []);
  const ofTeam = wanted.map((each) => {
    const id = `choice:${each.key}`;
    return { ...each, id, repo: null, taken: choose(id, true) };
  });
  const ofUnits = unchecked.filter(({ repo }) => !workspace.declared.repos[repo]?.unchecked);
  const choices = [...ofTeam, ...ofUnits.map((unit) => reasonFor(unit, choose))];

  const layer = workspaceLayer(true);
  const taken = choices.filter((each) => each.taken);
  const edits = taken.flatMap(({ key, repo, value, why }) => {
    const { valueKeys, reasonKeys } = choiceAt(toggles.choices(layer), layer, key);
    return repo === null
      ? [
          { set: valueKeys, value },
          { set: reasonKeys, value: why },
        ]
      : [];
  });
  draft.edit(teamChoicesFile(workspace), edits, NEW_FILE);
  draft.editDescriptor(
    taken.flatMap(({ key, repo, value }) => (repo === null ? [] : { set: ['repos', repo, key], value })),
  );
  return choices;
}

/** Where nothing at all would check a unit, that is for a person to accept. */
function reasonFor({ repo, consumers }: UncheckedUnit, choose: Choose): Choice {
  const [id, isUsed] = [`choice:unchecked:${repo}`, consumers.length > 0];
  return {
    ...{ id, taken: choose(id, isUsed), key: 'unchecked', repo, before: null },
    value: `It has no command of its own${isUsed ? ', and the gates of its consumers check it' : ''}.`,
    why: isUsed ? `It is used by ${listOf(consumers, 3)}.` : 'No gate was found for it, so a change there would block.',
  };
}

/** A level that somebody chose is only ever raised, and only for new gates. */
function levelFor(knowledge: Knowledge, toggles: Toggles, added: readonly string[]): Wanted | null {
  const ladder = ladderOf(toggles.catalog);
  const team = toggles.asTeam().find('gate_level', null);
  const setting = team && isChosen(team) ? team : toggles.find('gate_level', null);
  const height = ladder.indexOf(setting?.value ?? '');
  const rungs = knowledge.part(readGates).map(({ entry }) => entry.from_level);
  if (!setting || height < 0 || rungs.length === 0) return null;
  const change = { key: 'gate_level', before: setting.value };
  const needed = ladder.findLast((rung) => added.includes(rung));
  if (needed && ladder.indexOf(needed) > height)
    return { ...change, value: needed, why: `The tests stand on the rung ${needed}.` };
  const top = ladder.findLast((rung) => rung === TESTS_RUNG || rungs.includes(rung));
  const isOpen = !isChosen(setting) && knowledge.workspace.targets.length === 0;
  return top && isOpen && ladder.indexOf(top) < height
    ? { ...change, value: top, why: 'Chosen at set-up, when there was nothing to deploy to.' }
    : null;
}

function collisionsFor(toggles: Toggles, checkouts: readonly CheckoutManifests[]): Wanted | null {
  const setting = toggles.find('collide_on', null);
  const inMonorepos = checkouts.flatMap(({ units }) => (units.length > 1 ? units : []));
  if (!setting || isChosen(setting) || inMonorepos.length * 2 <= toggles.workspace.repos.size) return null;
  const why = 'Most packages of a monorepo reach the same consumer, and few tasks edit it.';
  return setting.value === 'edits' ? null : { key: 'collide_on', value: 'edits', before: setting.value, why };
}
