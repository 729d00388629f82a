import type { ToggleEntry } from '@/lib/engine/packs/schemas/toggles';
import { ASK, type Catalog, CORE, declarationOf, sourceOfKey, type Toggle } from '@/lib/engine/packs/toggles';
import type { Workspace } from '@/lib/engine/workspace/workspace';
import { suggestName } from '@/lib/system/nearest';
import type { Problem } from '@/lib/system/problems';
import { asksForTarget, HEADER_LENGTH } from './options';
import { canonical, valueProblem, valuesOf } from './values';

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
  slip(id: string, value: string): Problem | null {
    const toggle = this.catalog.toggles.get(id);
    if (!toggle) return { message: `Unknown toggle "${id}".`, next: suggestName(id, this.catalog.toggles.keys()) };
    return valueProblem(toggle, value, this.catalog, this.workspace);
  }

  /** The same for a file that every machine reads: the targets differ among them, so an unknown one is no slip. */
  sharedSlip(id: string, value: string): Problem | null {
    return this.catalog.toggles.get(id)?.values_from === 'workspace.targets' ? null : this.slip(id, value);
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
      const slip = [...wanted, ASK].map((value) => this.sharedSlip(id, value)).find(Boolean);
      // A pack may shorten the ladder. A core toggle that waits for a dropped rung is then never asked, which is right.
      if (declarationOf(toggle, 'depends_on').pack === CORE) continue;
      if (slip) error('depends_on', `Its depends_on is wrong. ${slip.message}`, slip.next);
    }
    for (const key of ['default', 'askable_values', 'idle_values'] as const) {
      const slip = [toggle[key] ?? []]
        .flat()
        .map((value) => this.sharedSlip(toggle.id, value))
        .find(Boolean);
      if (slip) error(key, `Its ${key} is wrong. ${slip.message}`, slip.next);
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
      const slip = this.sharedSlip(toggle.id, value);
      if (slip) error('question', `Its question offers an answer that cannot be set. ${slip.message}`, slip.next);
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
