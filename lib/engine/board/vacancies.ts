/** The groups that still have room, and which of them edit each repository: one bit for each group, so that a long board stays quick. */
export class Vacancies {
  private readonly open: number[] = [];
  private readonly editing = new Map<string, number[]>();

  join(group: number, edits: Iterable<string>): void {
    setBit(this.open, group);
    for (const repo of edits) {
      const groups = this.editing.get(repo) ?? [];
      this.editing.set(repo, groups);
      setBit(groups, group);
    }
  }

  close(group: number): void {
    if (group >> 5 < this.open.length) this.open[group >> 5] = (this.open[group >> 5] ?? 0) & ~(1 << (group & 31));
  }

  /** The earliest group with room that edits none of the repositories, and that `suits`. */
  find(edits: Iterable<string>, suits: (group: number) => boolean): number | undefined {
    // The farthest repositories are those that most tasks share.
    const taken = Array.from(edits, (repo) => this.editing.get(repo)).reverse();
    for (let word = 0; word < this.open.length; word++) {
      let free = this.open[word] ?? 0;
      for (let at = 0; free !== 0 && at < taken.length; at++) free &= ~(taken[at]?.[word] ?? 0);
      for (; free !== 0; free &= free - 1) {
        const group = word * 32 + 31 - Math.clz32(free & -free);
        if (suits(group)) return group;
      }
    }
    return undefined;
  }
}

function setBit(words: number[], bit: number): void {
  while (words.length <= bit >> 5) words.push(0);
  words[bit >> 5] = (words[bit >> 5] ?? 0) | (1 << (bit & 31));
}
