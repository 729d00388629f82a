import { actsOn } from '@/db/queries/activity';
import { type Author, authorsOf } from '@/lib/engine/activity/blame';
import { detailsOf } from '@/lib/engine/activity/wording';
import { ASK } from '@/lib/engine/packs/toggles';
import {
  choiceAt,
  choicesFile,
  type FileLayer,
  fileLayersIn,
  idsAt,
  layerLabel,
  parseChoices,
  tasksWithChoices,
} from '@/lib/engine/toggles/choices';
import { readYaml } from '@/lib/system/yaml-read';
import { attempt, type Found, type Search, type ShortcutSource } from './source';

export const unexplained: ShortcutSource = {
  kind: 'no_reason',
  label: 'No reason',
  async find(search) {
    const tops: FileLayer[] = [
      ...[true, false].map((team): FileLayer => ({ layer: 'workspace', name: null, team })),
      ...tasksWithChoices(search.knowledge.workspace).map((name): FileLayer => ({ layer: 'task', name, team: false })),
    ];
    const found = await Promise.all(tops.map((top) => attempt(search, () => unexplainedIn(search, top))));
    return found.flatMap((each) => each ?? []);
  },
};

async function unexplainedIn(search: Search, top: FileLayer): Promise<Found[]> {
  const { workspace, env } = search.knowledge;
  const choices = parseChoices(readYaml(choicesFile(workspace, top)), []);
  const bare = fileLayersIn(choices, top).flatMap((fileLayer) =>
    idsAt(choices, fileLayer).flatMap((id) => {
      const { value, reason, valueKeys } = choiceAt(choices, fileLayer, id);
      // `ask` decides nothing, so it owes no reason.
      if (value === undefined || value === ASK || reason?.trim()) return [];
      return [{ id, fileLayer, value, source: choices.yaml.sourceOf(valueKeys) }];
    }),
  );
  const authors = bare.length > 0 && top.team ? await authorsOf(choices.yaml.file, env.vars) : null;
  return bare.map(({ id, fileLayer, value, source }) => {
    const setting = lastSetting(search, id, fileLayer, value);
    const author = setting ?? authors?.get(source.line ?? 0);
    const task = fileLayer.layer === 'task' ? (setting?.task ?? fileLayer.name) : null;
    const where = task
      ? `for the task ${task}`
      : `at ${layerLabel(fileLayer)} (${fileLayer.team ? 'team' : 'this machine'})`;
    return {
      text: `${id} is set to ${value} ${where}.`,
      reason: null,
      owner: author?.name ?? null,
      at: author?.at ?? null,
      state: 'stands',
      note: null,
      task,
      about: { kind: 'toggle', id },
      source,
    };
  });
}

/** The last write that deck made there, if the file still holds its value. */
function lastSetting(
  { db, knowledge: { workspace } }: Search,
  id: string,
  fileLayer: FileLayer,
  value: string,
): (Author & { task: string | null }) | undefined {
  for (const act of actsOn(db, id)) {
    if (!act.operation.startsWith('toggles.') || act.outcome !== 'done') continue;
    const { get } = detailsOf(act);
    const task = get('at') === 'task' ? get('layer').replace(/^task /, '') : null;
    const isThere =
      task === null
        ? get('at') === layerLabel(fileLayer).replace(' ', ':') && Boolean(get('team')) === fileLayer.team
        : choicesFile(workspace, { layer: 'task', name: task, team: false }) === choicesFile(workspace, fileLayer);
    if (isThere) return get('after', 'value') === value ? { name: act.actor, at: act.at, task } : undefined;
  }
  return undefined;
}
