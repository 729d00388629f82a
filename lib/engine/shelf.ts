import type { Environment } from '@/lib/system/environment';
import { areUnchanged, type Probes, probing } from '@/lib/system/probes';
import type { Problem } from '@/lib/system/problems';
import { Recent } from '@/lib/system/recent';
import { isAnyVeiled } from '@/lib/system/write-guard';
import type { Knowledge } from './knowledge';

type Load = (knowledge: Knowledge) => unknown;

/** All that a value was made from. */
interface Origins {
  /** The files that it looked at, then those of each kept value that it used. */
  files: [Probes, ...Probes[]];
  /** `scope` is given for a part that was read under another scope. */
  parts: { load: Load; value: unknown; scope: string | undefined }[];
  warnings: Problem[];
}

interface Kept extends Origins {
  value: unknown;
  given: readonly unknown[];
}

const MOST = { shelves: 16, values: 10_000 };
const FAILED = Symbol('failed');
const shelves = new WeakMap<object, Recent<string, Recent<string, Kept>>>();

/** The value that is being made. Making is synchronous, so there is one at a time. */
let making: (Origins & { maker: Knowledge; foreign: Set<Problem> }) | null = null;

/** A server's calls share a shelf when they have the same scope and variables. A command has none. */
function valuesFor({ pinned, cwd, scope, vars }: Environment): Recent<string, Kept> | null {
  if (!pinned) return null;
  const ofServer = shelves.get(pinned) ?? new Recent(MOST.shelves);
  shelves.set(pinned, ofServer);
  const key = JSON.stringify([cwd, scope, vars]);
  return ofServer.get(key) ?? ofServer.set(key, new Recent(MOST.values));
}

/** What a server keeps between calls, as one call sees it. Nothing is taken off it without a look at its files. */
export class Shelf {
  private readonly values: Recent<string, Kept> | null;
  private readonly checked = new Set<Probes>();

  constructor(private readonly knowledge: Knowledge) {
    this.values = valuesFor(knowledge.env);
  }

  keep<T>(key: string, given: readonly unknown[], make: () => T): T {
    // While an edit is under review, what a file holds depends on who reads it.
    if (!this.values || isAnyVeiled()) return make();
    const found = this.values.get(key);
    const isGood = found !== undefined && this.holds(found, given);
    if (isGood) this.knowledge.warnings.push(...found.warnings);
    const kept = isGood ? found : this.values.set(key, this.made(given, make));
    this.passOn(kept);
    return kept.value as T;
  }

  /** Reads a part, and notes that the value being made rests on it. */
  use<T>(load: Load, read: () => T): T {
    const outer = making;
    if (!outer) return read();
    const scope = outer.maker === this.knowledge ? undefined : this.knowledge.env.scope;
    if (outer.parts.some((part) => part.load === load && part.scope === scope)) return read();
    const part = { load, scope, value: FAILED as unknown };
    const before = outer.maker.warnings.length;
    outer.parts.push(part);
    making = null;
    try {
      const value = probing({}, read);
      part.value = value;
      return value;
    } finally {
      making = outer;
      // The part gives these itself, once for each call.
      for (const warning of outer.maker.warnings.slice(before)) outer.foreign.add(warning);
    }
  }

  private made(given: readonly unknown[], make: () => unknown): Kept {
    const { warnings } = this.knowledge;
    const [outer, before, foreign] = [making, warnings.length, new Set<Problem>()];
    const origins: Origins = { files: [{}], parts: [], warnings: [] };
    making = { ...origins, maker: this.knowledge, foreign };
    try {
      const value = probing(origins.files[0], make);
      return { ...origins, warnings: warnings.slice(before).filter((each) => !foreign.has(each)), value, given };
    } catch (error) {
      // Whoever catches this has made a value from the failure.
      outer?.parts.push({ load: () => null, scope: undefined, value: FAILED });
      throw error;
    } finally {
      making = outer;
      for (const warning of foreign) outer?.foreign.add(warning);
    }
  }

  private holds({ given: then, parts, files: [own, ...used] }: Kept, given: readonly unknown[]): boolean {
    if (then.length !== given.length || then.some((value, at) => value !== given[at])) return false;
    if (!parts.every((part) => this.isAsBefore(part)) || !areUnchanged(own)) return false;
    // Many values of one list rest on the same files, so those are looked at once for the call.
    return used.every((probes) => this.checked.has(probes) || (areUnchanged(probes) && this.checked.add(probes)));
  }

  private isAsBefore({ load, value, scope }: Origins['parts'][number]): boolean {
    try {
      const reader =
        scope === undefined ? this.knowledge : this.knowledge.underScope(scope === 'default' ? null : scope);
      return reader.part(load) === value;
    } catch {
      // Making the value anew meets the same failure, and says what it means there.
      return false;
    }
  }

  private passOn({ files, parts }: Kept): void {
    const outer = making;
    if (!outer) return;
    const own = outer.maker === this.knowledge ? undefined : this.knowledge.env.scope;
    for (const probes of files)
      if (Object.keys(probes).length > 0 && !outer.files.includes(probes)) outer.files.push(probes);
    for (const { load, value, scope = own } of parts) {
      if (!outer.parts.some((part) => part.load === load && part.scope === scope))
        outer.parts.push({ load, value, scope });
    }
  }
}
