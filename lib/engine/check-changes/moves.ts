import type { EditedFile } from './change-set';
import { folderOf, nameOf } from './finding';

export function foldersOf(paths: readonly string[]): Set<string> {
  const folders = new Set(paths.length > 0 ? [''] : []);
  for (const path of paths) for (let dir = folderOf(path); !folders.has(dir); dir = folderOf(dir)) folders.add(dir);
  return folders;
}

/** Writes the paths in a text as they are after a change. `dir` is the folder from which they are given. */
export type FollowMoves = (text: string, dir: string) => string;

/** A setting or a command that only follows a renamed file or folder is the same as before. */
export function movesIn(files: readonly EditedFile[], foldersAfter: ReadonlySet<string>): FollowMoves {
  const moves = new Map<string, string>();
  for (const { from, path } of files) {
    if (from === null || from === path) continue;
    moves.set(from, path);
    for (let [old, next] = [from, path]; nameOf(old) === nameOf(next); ) {
      [old, next] = [folderOf(old), folderOf(next)];
      if (!next || foldersAfter.has(old)) break;
      moves.set(old, next);
    }
  }
  return (text, dir) => {
    const prefix = dir && `${dir}/`;
    return text.replace(/(?:\.(?=\w)|\w)[\w./-]*/g, (word) => {
      for (let start = word.replace(/\/$/, ''); start; start = folderOf(start)) {
        const moved = moves.get(prefix + start);
        if (moved?.startsWith(prefix)) return moved.slice(prefix.length) + word.slice(start.length);
      }
      return word;
    });
  };
}
