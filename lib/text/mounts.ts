import path from 'node:path';
import { quote } from 'shlex';
import { AGENT_FORMATS } from '@/lib/engine/mounts/agents';
import { DRIFT_WORDS, type Drift } from '@/lib/engine/mounts/drift';
import type { listMounts } from '@/lib/operations/mounts/list';
import type { mountTask, saveMount } from '@/lib/operations/mounts/mount';
import type { unmountTask } from '@/lib/operations/mounts/unmount';
import type { OutputOf } from '@/lib/operations/operation';
import { listOf, plural } from '@/lib/system/words';
import { columns, listSection, paint, plain, section } from './format';

const relativePath = (root: string, file: string): string => plain(path.relative(root, file));

export function renderMount(result: OutputOf<typeof mountTask>): string[] {
  const { task, root, dry_run, files, mounted, plugins, blocked, overlaid, notes } = result;
  const agents = listOf(result.agents.map((agent) => AGENT_FORMATS[agent].title));
  const present = files.filter(({ outcome }) => outcome !== 'removed');
  const rows = files
    .filter(({ outcome }) => outcome !== 'unchanged')
    .map((file) => [file.outcome, relativePath(root, file.path), paint('dim', file.pack ?? '')]);
  const start = result.reaches_here
    ? 'Start the agent now.'
    : `This folder is not part of the mount. Start the agent in ${plain(root)}, or in a repository named above.`;
  const isEmpty = present.length + plugins.length + blocked.length === 0;
  return [
    `${dry_run ? 'Would mount' : 'Mounted'} ${task} for ${agents}: ${plural(present.length, 'file')}, over ${listOf(mounted) || 'the root'}.`,
    ...columns([...rows, ...plugins.map((plugin) => ['plugin', plain(plugin)])], '  '),
    ...(isEmpty ? ['The packs hold no rule, skill or subagent yet. "deck pack adopt" brings in what you have.'] : []),
    ...section(
      'Not placed',
      blocked.map(({ path, why }) => `  ${relativePath(root, path)}: ${why}`),
    ),
    ...section(
      'Overlaid',
      overlaid.map(({ name, pack, over }) => `  ${name} of ${pack} stands in for that of ${over}`),
    ),
    ...listSection('Notes', notes),
    ...(dry_run || isEmpty ? [] : ['', `${start} One that is running must be started again to read these files.`]),
  ];
}

const driftRows = (root: string, files: readonly Drift[], word: (drift: Drift) => string): string[] =>
  columns(
    files.map((drift) => [word(drift), relativePath(root, drift.path), paint('dim', drift.why ?? drift.pack ?? '')]),
    '  ',
  );

export function renderSave({ task, root, dry_run, files }: OutputOf<typeof saveMount>): string[] {
  const having = (...states: Drift['state'][]): Drift[] => files.filter(({ state }) => states.includes(state));
  const [saved, conflicts] = [having('changed', 'new'), having('conflict')];
  const diffs = (some: Drift[]): string[] =>
    some.flatMap(({ diff }) => (diff ? ['', ...diff.trimEnd().split('\n').map(plain)] : []));
  const advice = (some: Drift[], text: string): string[] => (some.length > 0 ? ['', text] : []);
  return [
    saved.length > 0
      ? `${dry_run ? 'Would save' : 'Saved'} ${plural(saved.length, 'file')} of ${task}.`
      : `Nothing of ${task} ${dry_run ? 'would be' : 'was'} saved.`,
    ...driftRows(root, files, ({ state }) => state.replace('_', ' ')),
    ...diffs(dry_run ? [...saved, ...conflicts] : conflicts),
    ...advice(
      conflicts,
      "Neither side of a conflict was overwritten. Merge them by hand until both read the same, and save again; or delete the copy, to keep the pack's.",
    ),
    ...advice(having('outdated'), `For the packs' newer text, run "deck mount --task ${quote(task)}".`),
    ...advice(having('gone'), 'What was deleted here is still in its pack.'),
    ...advice(dry_run ? [] : saved, 'Review the change in the collection, and commit it.'),
  ];
}

export function renderUnmount({ root, dry_run, unmounted, still_mounted }: OutputOf<typeof unmountTask>): string[] {
  const lines = unmounted.flatMap(({ task, removed, shared, tracked, plugins, left }) => {
    const counts = [
      `${plural(removed.length, 'file')} ${dry_run ? 'to remove' : 'removed'}`,
      shared.length > 0 && `${shared.length} kept for another task`,
      plugins.length > 0 && `${listOf(plugins)} released`,
    ];
    return [
      `${dry_run ? 'Would unmount' : 'Unmounted'} ${task}: ${counts.filter(Boolean).join(', ')}.`,
      ...tracked.map((file) => `  kept  ${relativePath(root, file)}: git tracks it now`),
      ...left.map(({ path, why }) => `  kept  ${relativePath(root, path)}: ${why}`),
      ...(left.length > 0
        ? [`Run "deck save --task ${quote(task)}", or delete what you do not want; then unmount again.`]
        : []),
    ];
  });
  const still = still_mounted.map(({ task, holders }) => `${task} (${plural(holders.length, 'holder')})`);
  return [
    ...(lines.length > 0 ? lines : ['Nothing was unmounted.']),
    ...(still.length > 0 ? [`Still mounted: ${listOf(still)}.`] : []),
  ];
}

export function renderMounts(mounts: OutputOf<typeof listMounts>, root: string): string[] {
  if (mounts.length === 0) return ['Nothing is mounted. "deck mount --task ID" places the packs\' rules and skills.'];
  return mounts.flatMap(({ task, entries, mounted, holders, leftover, drift }) => [
    leftover
      ? `${paint('bold', task)}  unmounted, but for what is not saved`
      : `${paint('bold', task)}  ${plural(entries.length, 'entry', 'entries')} over ${listOf(mounted) || 'the root'}, held by ${listOf(holders) || 'nobody'}`,
    ...driftRows(root, drift, ({ state }) => DRIFT_WORDS[state].toLowerCase()),
  ]);
}
