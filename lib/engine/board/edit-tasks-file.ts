import { DeckError } from '@/lib/system/errors';
import { editYamlFile, type YamlEdit } from '@/lib/system/yaml-edit';
import { valueAt } from '@/lib/system/yaml-read';
import type { FileSource } from './sources';
import type { Task } from './task';
import { parseTasks } from './tasks-file';

type Fields = Record<string, string | string[] | boolean | null>;

/** Changes some keys of one task; null removes a key. `change` sees the task as it is under the file's lock. */
export function editTask({ file, key }: FileSource, id: string, change: (task: Task) => Fields): Promise<void> {
  return editYamlFile(file, (yaml) => {
    const tasks = parseTasks(yaml, key, []);
    const index = tasks.findIndex((task) => task.id === id);
    const task = tasks[index];
    if (!task) throw new DeckError('conflict', `${id} has just left this board.`, 'Run "deck board list".', { file });
    return Object.entries(change(task)).flatMap(([name, value]): YamlEdit[] => {
      const keys = ['tasks', index, name];
      if (value !== null) return [{ set: keys, value }];
      return valueAt(yaml.text, keys) === undefined ? [] : [{ remove: keys }];
    });
  });
}

/** Adds a task with the keys that have something to say. A file that does not read as a board is never written to. */
export function appendTask({ file, key }: FileSource, entry: Fields & { id: string }): Promise<void> {
  return editYamlFile(file, (yaml) => {
    const twin = parseTasks(yaml, key, []).find(({ id }) => id === entry.id);
    if (twin)
      throw new DeckError(
        'conflict',
        `The id ${entry.id} is taken.`,
        'Choose another with --id.',
        twin.at ?? undefined,
      );
    const said = Object.entries(entry).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value));
    return [{ append: ['tasks'], value: Object.fromEntries(said) }];
  });
}
