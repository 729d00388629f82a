import path from 'node:path';
import { findCheckout } from '@/lib/engine/workspace/find-checkout';
import type { UnitCheckout, UnitLocator } from '@/lib/engine/workspace/unit-locator';
import { isFile } from '@/lib/system/files';
import type { Problem } from '@/lib/system/problems';
import type { CheckoutChange } from './checkout-change';
import { GITLINK } from './content';
import { TrialMerges } from './merge';
import { gitCommand } from './working-copy';

/** The commit that a superproject holds for a submodule after the merge. */
export interface Pointer {
  commit: string;
  file: string;
  outer: CheckoutChange;
}

/** Null for a checkout that is no submodule. */
export async function pointerTo(
  { registeredTop }: UnitCheckout,
  locator: UnitLocator,
  changeOf: (checkout: UnitCheckout) => Promise<CheckoutChange | { error: string }>,
): Promise<Pointer | null> {
  const above = findCheckout(path.dirname(registeredTop));
  const checkout = above && isFile(path.join(above.top, '.gitmodules')) ? locator.locate(above.top).checkout : null;
  const outer = checkout && (await changeOf(checkout));
  if (!above || !outer || 'error' in outer || outer.merged === null) return null;
  const file = path.relative(above.top, registeredTop);
  const listing =
    outer.merged instanceof Map ? outer.merged : await new TrialMerges(outer.history).list(outer.merged, file);
  const [mode, commit = ''] = listing.get(file)?.split(' ') ?? [];
  return mode === GITLINK ? { commit, file, outer } : null;
}

/** The gates see the submodule's head, while the task's change to the superproject merges with its pointer. */
export function pointerProblem(
  { commit, file, outer }: Pointer,
  { head }: CheckoutChange,
  outerHasUnits: boolean,
): Problem | null {
  const matters = outerHasUnits || outer.files.some((change) => change.file === file);
  if (!head || !outer.head || !matters || head.tip === commit) return null;
  const record = gitCommand(outer.copy.top, ['commit', '-m', `Update ${file}`, '--', file]);
  return {
    message: `the task's head is ${head.tip.slice(0, 7)}, and its superproject points to ${commit.slice(0, 7)}`,
    next: `With that head checked out in ${file}, run: ${record}`,
  };
}
