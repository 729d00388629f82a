import { statSync } from 'node:fs';
import path from 'node:path';
import { escapePath, globSync } from 'tinyglobby';
import { allSources } from '@/lib/engine/board/sources';
import { Knowledge } from '@/lib/engine/knowledge';
import { sharedDir } from '@/lib/engine/metrics/store';
import { locate } from '@/lib/engine/workspace/location';
import type { Environment } from '@/lib/system/environment';
import { isDeckError } from '@/lib/system/errors';
import { isDirectory } from '@/lib/system/files';
import { unique } from '@/lib/system/words';

type Place = [dir: string, patterns: string[]];

/** Notices edits by comparing change times, which also works on the network and container mounts that watchers miss. */
export class KnowledgeFiles {
  private times = new Map<string, number>();
  private places: Place[] | undefined;

  constructor(private readonly env: Environment) {}

  /** The files that were edited, added or removed since the last scan. */
  scan(): string[] {
    const before = this.times;
    this.places ??= this.findPlaces();
    this.times = changeTimes(this.places);
    if (differences(before, this.times).length === 0) return [];
    // The edit may have pointed the workspace at other packs.
    this.places = this.findPlaces();
    this.times = changeTimes(this.places);
    return differences(before, this.times);
  }

  /** The file that was changed last, and when. */
  newest(): [file: string, at: number] | undefined {
    return [...this.times].sort(([, a], [, b]) => b - a)[0];
  }

  private findPlaces(): Place[] {
    const state: Place = [locate(this.env).stateDir, ['*.yaml', 'state/toggles-*.yaml']];
    const beside = (file: string): Place => [path.dirname(file), ['*.{yaml,yml}']];
    try {
      const knowledge = new Knowledge(this.env);
      const { workspace } = knowledge;
      const { descriptor, packsRoots, namedPacks } = workspace;
      const boards = knowledge.part(allSources).flatMap((source) => ('file' in source ? [source.file] : []));
      return [
        state,
        beside(descriptor.file),
        ...boards.map((file): Place => [path.dirname(file), [escapePath(path.basename(file))]]),
        ...packsRoots.map((dir): Place => [dir, ['_workspaces/**', '_repos/**']]),
        ...namedPacks.map((dir): Place => [dir, ['{config,rules,scripts}/**']]),
        ...[sharedDir(workspace) ?? []]
          .flat()
          .filter(isDirectory)
          .map((dir): Place => [dir, ['*.{jsonl,gaps}']]),
      ];
    } catch (error) {
      // Keep watching, to see the repair.
      const broken = isDeckError(error) && error.source ? [beside(error.source.file)] : [];
      return [...new Map([...(this.places ?? [state]), ...broken].map((place) => [String(place), place])).values()];
    }
  }
}

function changeTimes(places: readonly Place[]): Map<string, number> {
  const ignore = ['**/node_modules/**'];
  const files = places.flatMap(([cwd, patterns]) => globSync(patterns, { cwd, ignore, absolute: true }));
  return new Map(files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? 0]));
}

function differences(a: Map<string, number>, b: Map<string, number>): string[] {
  return unique([...a.keys(), ...b.keys()]).filter((file) => a.get(file) !== b.get(file));
}
