// Links by `replace` lines. A go.work of deck's own would be lost on a gate that says GOWORK=off, which would then pass
// against the published module.
import path from 'node:path';
import type { RootRequest, StepAnswer } from '@/lib/engine/ecosystems/protocol';
import { leavingUnchanged } from '@/packs/support/checkout';
import { editGoFile, type GoFile, go, goFilesOf, isVendored, readGoFile, withSums, workFile } from './go';
import { type Target, targetOf, writeRenamed } from './renamed';

export function link(request: RootRequest): Partial<StepAnswer> {
  const [files, work] = [goFilesOf(request), workFile()];
  const members = work ? readGoFile(work).Use.map(({ DiskPath }) => path.resolve(DiskPath)) : [];
  const targets = request.links.map((each) => targetOf(each, request.store));
  for (const target of targets) if (target.dir !== target.link.dir) writeRenamed(target);
  const outside = targets.filter(({ dir }) => !members.includes(dir));
  const edits = files.map((file) => ({ file, flags: replacementsIn(file, outside) }));
  for (const { file, flags } of edits) if (flags.length > 0) editGoFile(file, flags);

  const vars = isVendored() ? withoutVendor() : {};
  if (edits.every(({ flags }) => flags.length === 0)) {
    // The project's own lines are what will build after the merge, so what they lack stays missing.
    leavingUnchanged(withSums(files), () => go(['mod', 'download'], vars));
  } else if (work) {
    // The upstream may need a newer Go than the workspace names.
    go(['work', 'use'], vars);
    go(['mod', 'graph'], vars);
    go(['mod', 'download'], vars);
  } else tidy(vars);
  return { vars, edited: withSums(files) };
}

/** The vendor folder holds the published code. */
function withoutVendor(): Record<string, string> {
  const others = go(['env', 'GOFLAGS']).replace(/-+mod=\S+/g, '');
  return { GOFLAGS: `-mod=readonly ${others}`.trim() };
}

/** Adds what the upstream needs now. A package that it no longer has is for the gates to report. */
function tidy(vars: Record<string, string>): void {
  try {
    go(['mod', 'tidy'], vars);
  } catch (error) {
    if (!/does not contain package|cannot find module providing package/.test(String(error))) throw error;
    go(['mod', 'tidy', '-e'], vars);
  }
}

function replacementsIn(file: string, targets: readonly Target[]): string[] {
  const { Replace, Module } = readGoFile(file);
  const isLinked = ({ New }: GoFile['Replace'][number], { dir }: Target): boolean =>
    !New.Version && path.resolve(path.dirname(file), New.Path) === dir;
  return targets.flatMap((target) => {
    const { name } = target.link;
    // A fork is required by the path of the module that it replaces.
    const own = Replace.filter(({ Old, New }) => Old.Path === name || New.Path === name);
    // With a vendor folder, an edit makes "-mod=vendor" fail rather than pass on the copy there.
    if (Module?.Path === name || (own.length > 0 && !isVendored() && own.every((each) => isLinked(each, target))))
      return [];
    const paths = new Set(own.length > 0 ? own.map(({ Old }) => Old.Path) : [name]);
    const pinned = own.filter(({ Old }) => Old.Version).map(({ Old }) => `-dropreplace=${Old.Path}@${Old.Version}`);
    return [...pinned, ...[...paths].map((each) => `-replace=${each}=${target.dir}`)];
  });
}
