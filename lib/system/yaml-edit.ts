import { isDeepStrictEqual } from 'node:util';
import { isAlias, isCollection, isMap, isSeq } from 'yaml';
import { DeckError, isDeckError } from './errors';
import { updateText } from './files';
import { isRecord, type KeyPath, parseYaml, valueAt, type YamlFile } from './yaml-read';
import { asTyped, hasItems, renderBlock, renderInline, Verbatim } from './yaml-render';
import { shapeError } from './yaml-schema';
import {
  addEntry,
  applySplices,
  type Collection,
  type Entry,
  Layout,
  removeEntry,
  replaceValue,
  type Splice,
} from './yaml-splice';

export type YamlEdit = { set: KeyPath; value: unknown } | { remove: KeyPath } | { append: KeyPath; value: unknown };

/** The value that a path is to have; undefined removes it. */
interface Change {
  keys: KeyPath;
  value: unknown;
}

interface Plan extends Change {
  splices: Splice[];
}

/** An entry that is written on the way to a key, and the collection that holds it. */
interface Step {
  holder: Collection;
  entry: Entry;
}

interface Draft {
  text: string;
  yaml: YamlFile;
}

/** Changes the entries asked for and no other byte, or refuses. Edits apply in order. */
export function editYaml(file: string, content: string, edits: readonly YamlEdit[]): string {
  const isOpenEnded = content !== '' && !content.endsWith('\n');
  const text = isOpenEnded ? content + (/\r?\n/.exec(content)?.[0] ?? '\n') : content;
  const edited = applyEdits({ text, yaml: parseYaml(file, text) }, edits).text;
  return isOpenEnded ? edited.replace(/\r?\n$/, '') : edited;
}

/** Plans the edits from the file as it is under the lock, so that no other writer's change is lost. */
export async function editYamlFile(file: string, plan: (yaml: YamlFile) => readonly YamlEdit[]): Promise<void> {
  await updateText(file, (content) => {
    const yaml = { ...parseYaml(file, content ?? ''), exists: content !== null };
    return editYaml(file, content ?? '', plan(yaml));
  });
}

/** Parsing is the cost, so `set`s are tried all at once, and halved where they get in each other's way. */
function applyEdits(draft: Draft, edits: readonly YamlEdit[]): Draft {
  const [first] = edits;
  if (!first) return draft;
  const together = edits.length === 1 || areSeparateSets(edits);
  const result = together ? tryEdits(draft, edits) : null;
  if (result) return result;
  if (edits.length === 1) throw manualEditError(draft.yaml, first);
  const half = edits.length >> 1;
  return applyEdits(applyEdits(draft, edits.slice(0, half)), edits.slice(half));
}

/** Whether all are `set`s, none of them at or below another's path. */
function areSeparateSets(edits: readonly YamlEdit[]): boolean {
  const paths = edits.map((edit) => ('set' in edit ? edit.set.map((key) => `${String(key)}\0`).join('') : '')).sort();
  return paths.every((keys, index) => !paths[index + 1]?.startsWith(keys));
}

/** The edited draft, or null when it would not read back as asked. */
function tryEdits({ text, yaml }: Draft, edits: readonly YamlEdit[]): Draft | null {
  const layout = new Layout(text);
  const before = asTyped(yaml.text, yaml.typed);
  const plans = edits.map((edit) => planEdit(layout, yaml, before, edit));
  const depthOf = (plan: Plan): number => stepsTo(layout, plan.keys).length;
  // Where two additions meet, the deeper one ends its block first.
  const splices = plans.toSorted((a, b) => depthOf(b) - depthOf(a)).flatMap((plan) => plan.splices);
  const edited = applySplices(text, splices);
  const after = edited === text ? yaml : edited === null ? null : parseIfValid(yaml.file, edited);
  if (edited === null || !after) return null;
  const expected = comparable(plans.reduce(withChange, before));
  return isDeepStrictEqual(comparable(asTyped(after.text, after.typed)), expected)
    ? { text: edited, yaml: after }
    : null;
}

function parseIfValid(file: string, text: string): YamlFile | null {
  try {
    return parseYaml(file, text);
  } catch (error) {
    if (isDeckError(error)) return null;
    throw error;
  }
}

function planEdit(layout: Layout, yaml: YamlFile, data: unknown, edit: YamlEdit): Plan {
  if ('remove' in edit) return planRemoval(layout, data, edit.remove);
  const list = 'append' in edit ? (valueAt(yaml.text, edit.append) ?? []) : [];
  if ('append' in edit && !Array.isArray(list)) throw shapeError(yaml, edit.append, 'a list');
  const keys = 'set' in edit ? edit.set : [...edit.append, Array.isArray(list) ? list.length : 0];
  keys.forEach((key, depth) => {
    const parent = valueAt(yaml.text, keys.slice(0, depth)) ?? undefined;
    const fits = Array.isArray(parent) ? Number(key) <= parent.length : parent === undefined || isRecord(parent);
    if (!fits) throw shapeError(yaml, keys.slice(0, depth), 'a map');
  });
  const change = { keys, value: edit.value ?? null };
  const current = valueAt(data, keys);
  const isSame = current !== undefined && isDeepStrictEqual(comparable(current), comparable(change.value));
  return { ...change, splices: isSame ? [] : spliceChange(layout, data, change) };
}

function stepsTo(layout: Layout, keys: KeyPath): Step[] {
  const steps: Step[] = [];
  let holder = layout.root;
  for (const key of keys) {
    if (!isCollection(holder)) break;
    const entry = layout.entriesOf(holder).find(({ name }) => name === String(key));
    if (!entry) break;
    steps.push({ holder, entry });
    holder = entry.value;
  }
  return steps;
}

/** Writes a change at the deepest place that the file spells out. What was inherited there is copied. */
function spliceChange(layout: Layout, data: unknown, { keys, value }: Change): Splice[] {
  const steps = stepsTo(layout, keys);
  const last = steps.at(-1);
  const node = last ? last.entry.value : layout.root;
  const [key, ...below] = keys.slice(steps.length);
  if (key === undefined) return last ? [replaceValue(layout, last.holder, last.entry, value)] : [];
  const here = valueAt(data, keys.slice(0, steps.length));
  const child = withChange(valueAt(here, [key]), { keys: below, value });
  const whole = withChange(here, { keys: [key, ...below], value });
  if (isCollection(node) && (node.items.length > 0 || !last || !hasItems(child))) {
    return child === undefined ? [] : addEntry(layout, node, isSeq(node) ? [child] : { [key]: child });
  }
  if (!last) {
    const text = renderBlock(whole, layout.step).join(layout.newline) + layout.newline;
    return [{ start: layout.text.length, end: layout.text.length, text }];
  }
  if (!isAlias(node)) return [replaceValue(layout, last.holder, last.entry, whole, true)];
  const merged = `{ <<: *${node.source}, ${renderInline({ [key]: child }).slice(2)}`;
  const own = isRecord(here) && child !== undefined ? merged : renderInline(whole);
  return [replaceValue(layout, last.holder, last.entry, new Verbatim(own))];
}

function planRemoval(layout: Layout, data: unknown, keys: KeyPath): Plan {
  if (valueAt(data, keys) === undefined) return { keys: [], value: data, splices: [] };
  const steps = stepsTo(layout, keys);
  const [step, parent] = [steps.at(-1), steps.at(-2)];
  if (!step || steps.length < keys.length) {
    return { keys, value: undefined, splices: spliceChange(layout, data, { keys, value: undefined }) };
  }
  const splices = [removeEntry(layout, step.holder, step.entry)];
  if (step.holder.items.length > 1 || !parent) return { keys, value: undefined, splices };
  if (!holdsComment(layout, parent.entry) && !step.holder.anchor) return planRemoval(layout, data, keys.slice(0, -1));
  const emptied = isMap(step.holder) ? {} : [];
  return { keys: keys.slice(0, -1), value: step.holder.flow ? emptied : null, splices };
}

function holdsComment(layout: Layout, entry: Entry): boolean {
  const column = layout.indentAt(entry.start).length;
  return layout
    .commentsIn(entry.start, layout.tokenAfter(entry.end).start)
    .some(({ start }) => start < entry.end || layout.indentAt(start).length > column);
}

/** A copy of the data with one change; parents are created, as lists where the key is a number. */
function withChange(data: unknown, { keys, value }: Change): unknown {
  const [key, ...below] = keys;
  if (key === undefined) return value;
  const child = withChange(valueAt(data, [key]), { keys: below, value });
  if (Array.isArray(data)) return data.toSpliced(Number(key), 1, ...(child === undefined ? [] : [child]));
  if (isRecord(data)) return { ...data, [key]: child };
  return typeof key === 'number' ? [child] : { [key]: child };
}

/** Numbers and booleans compare by their spelling, and a key without a value is absent. */
function comparable(value: unknown): unknown {
  if (typeof value === 'number' || typeof value === 'boolean') return new Verbatim(String(value));
  if (Array.isArray(value)) return value.map(comparable);
  if (!isRecord(value) || value instanceof Verbatim) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, comparable(item)]));
}

function manualEditError(yaml: YamlFile, edit: YamlEdit): DeckError {
  const keys = 'set' in edit ? edit.set : 'remove' in edit ? edit.remove : edit.append;
  const where = `"${keys.join('.')}"`;
  const value = 'value' in edit ? renderInline(edit.value) : '';
  const todo =
    'set' in edit ? `set ${where} to ${value}` : 'remove' in edit ? `remove ${where}` : `add ${value} to ${where}`;
  const message = `deck cannot change ${where} alone: an anchor shares it, or its layout is unusual. Nothing was written.`;
  return new DeckError('refused', message, `Edit the file by hand: ${todo}.`, yaml.sourceOf(keys));
}
