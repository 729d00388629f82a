import type { Patterns } from '@/lib/engine/packs/patterns';
import { findSnapshotChanges } from './assertions';
import type { ChangeSet, FoundChanges } from './change-set';
import { isBlocking } from './schema';
import { findScriptChanges } from './scripts';
import { findSettingChanges } from './settings';
import { findSuppressions } from './suppressions';
import { findTestChanges } from './tests';

/** What a change does to the checks themselves, as far as its diff shows. Those that block come first. */
export async function findCheckChanges(set: ChangeSet, patterns: Patterns): Promise<FoundChanges> {
  const [tests, scripts, settings] = await Promise.all([
    findTestChanges(set, patterns),
    findScriptChanges(set, patterns),
    findSettingChanges(set, patterns),
  ]);
  const all = [
    ...tests.changes,
    ...scripts,
    ...settings,
    ...findSuppressions(set, patterns),
    ...findSnapshotChanges(set, patterns),
  ];
  return { ...tests, changes: [...all.filter(isBlocking), ...all.filter((change) => !isBlocking(change))] };
}
