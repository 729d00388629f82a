import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';
import type { Problem } from '@/lib/system/problems';
import { unique } from '@/lib/system/words';
import { isRecord, parseYaml, valueAt, type YamlFile } from '@/lib/system/yaml-read';
import { field, parseFileOnce } from '@/lib/system/yaml-schema';
import { ID_LENGTH, newTask, OPEN, type Task } from './task';

const text = field.text.optional();
const names = field.list(field.name);

const taskEntrySchema = z
  .object({
    id: text.describe('Name it in commit messages. The title by default; cut to 32 characters.'),
    title: text.describe('What is to be done.'),
    repos: names.describe('The repositories that it edits.'),
    status: text.describe('open, in-progress or done. Any other word is unfinished.'),
    assignee: text.describe('Who holds it.'),
    exclusive: field.flag.default(false).describe('Nothing runs beside it.'),
    target: text.describe('A host that it needs. Tasks that share one never run together.'),
    labels: names.describe('Shown with it.'),
    url: text.describe('A link that is shown with it.'),
    as_a: text.describe('Who wants it.'),
    so_that: text.describe('What they gain.'),
    notes: text.describe('Anything else to know.'),
    acceptance: names.describe('Criteria that a person accepts before it is done.'),
    accepted: names.describe(
      'The criteria that were met when it was closed. In an unfinished task it accepts nothing.',
    ),
    decides: names.describe('Toggles that it is to settle.'),
    depends_on: field.oneOrMore.default([]).describe('Tasks that must be done first.'),
    ext_provider: text.describe('With ext_id: the type of the tracker that holds its state.'),
    ext_id: text.describe('The id of its ticket.'),
  })
  .refine(({ id, title }) => id?.trim() || title?.trim(), 'a task with an id or a title');

export const tasksFileSchema = z.object({
  version: field.version,
  tasks: field.list(taskEntrySchema).describe('The tasks, in the order in which to take them.'),
});

const truncateId = (id: string): string => id.trim().slice(0, ID_LENGTH).trim();

/** The tasks of a file, each at the index that it has there. */
export function parseTasks(yaml: YamlFile, source: string, warnings: Problem[]): Task[] {
  const { tasks } = parseFileOnce('tasks', yaml, tasksFileSchema, warnings);
  const stray =
    isRecord(yaml.text) && !('tasks' in yaml.text) && Object.keys(yaml.text).find((key) => key !== 'version');
  // Read as an empty board, it would drop every task's criteria.
  if (stray)
    throw new DeckError(
      'invalid_file',
      'This board has no "tasks".',
      `Put the list under "tasks:", not "${stray}:".`,
      yaml.sourceOf([stray]),
    );
  return tasks.map((entry, index) => {
    const { id, title, status, assignee, target, url, as_a, so_that, notes, ext_provider, ext_id } = entry;
    // Named one by one: with a spread in it, this takes most of the time that reading a long board does.
    return newTask({
      exclusive: entry.exclusive,
      labels: entry.labels,
      decides: entry.decides,
      id: truncateId(id?.trim() || title || ''),
      title: title ?? '',
      repos: unique(entry.repos),
      status: status?.trim().toLowerCase() || OPEN,
      assignee: assignee || null,
      holder: assignee || null,
      target: target || null,
      url: url || null,
      as_a: as_a ?? null,
      so_that: so_that ?? null,
      notes: notes ?? null,
      acceptance: unique(entry.acceptance.map((criterion) => criterion.trim())),
      accepted: entry.accepted.map((criterion) => criterion.trim()),
      depends_on: unique(entry.depends_on.map(truncateId)),
      ext_provider: ext_provider || null,
      ext_id: ext_id || null,
      source,
      at: yaml.sourceOf(['tasks', index]),
    });
  });
}

export const TASK_TEMPLATE = `tasks:
  - id: SHOP-4                 # name it in commit messages
    title: Partial refunds
    repos: [ledger]            # what it edits; with none, it collides with every task
    as_a: support agent
    so_that: a customer can return one item of several
    acceptance:                # a person accepts each before the task is done
      - An order can be refunded twice
    depends_on: []             # tasks that must be done first
    decides: []                # toggles that this task is to settle
    exclusive: false           # true: nothing runs beside it
    # target: rig1             # tasks that share a target never run together
    # ext_provider: github     # with ext_id: the ticket that holds its status and assignee
    # ext_id: "#31"
`;

/** The tasks that a command printed: a list, or `{"tasks": […]}`. Criteria and briefing belong to files alone. */
export function parsePrintedTasks(printed: unknown, source: string): Task[] {
  const yaml = parseYaml("the command's output", JSON.stringify(Array.isArray(printed) ? { tasks: printed } : printed));
  if (!Array.isArray(valueAt(yaml.text, ['tasks']))) {
    throw new DeckError(
      'invalid_file',
      'Its command printed no list of tasks.',
      'Have it print a JSON list, or {"tasks": […]}.',
    );
  }
  const unread = { acceptance: [], accepted: [], decides: [], as_a: null, so_that: null, notes: null, at: null };
  return parseTasks(yaml, source, []).map((task) => ({ ...task, ...unread }));
}

/** `ext_id: #31` is a key with a comment, and would be read as no id at all. */
export function refuseCommentedIds(file: string, text: string): void {
  for (const [index, line] of text.split('\n').entries()) {
    const [, key, id] = line.match(/^[\s-]*(id|ext_id|depends_on):\s+(#\d+)\b/) ?? [];
    if (!key) continue;
    throw new DeckError('invalid_file', `YAML reads ${id} as a comment.`, `Write ${key}: "${id}".`, {
      file,
      line: index + 1,
    });
  }
}
