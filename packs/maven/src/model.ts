// What Maven makes of a pom and of those of its parents and BOMs that are at hand.
import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { type Coordinates, type Pom, type Reference, readPom, Unreadable } from './pom';

export interface Use {
  /** `group:artifact` */
  name: string;
  /** Empty where a pom that is not at hand decides it. */
  version: string;
  kind: Reference['kind'] | 'parent';
  scope: string;
}

export interface Model {
  pom: Pom;
  dir: string;
  name: string;
  version: string;
  /** The parent that Maven finds by its path. */
  parent: Model | undefined;
  uses: Use[];
}

const MOST_NESTING = 10;
/** Maven runs these unasked. */
const DEFAULT_PLUGIN = /^maven-(?:resources|compiler|surefire|jar|war)-plugin$/;

/** Reads each pom once. One that cannot be read is noted in `problems`. */
export class Models {
  readonly problems: Unreadable[] = [];
  private readonly models = new Map<string, Model | undefined>();

  /** `top`: no file above this folder is read. */
  constructor(private readonly top = '/') {}

  /** Takes a pom, or its folder. */
  at(place: string): Model | undefined {
    const file = statSync(place, { throwIfNoEntry: false })?.isDirectory() ? path.join(place, 'pom.xml') : place;
    if (this.models.has(file) || !this.holds(file)) return this.models.get(file);
    // Ends a circle of parents.
    this.models.set(file, undefined);
    try {
      this.models.set(file, this.build(readPom(file)));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.problems.push(error);
    }
    return this.models.get(file);
  }

  /** A project and its modules, at every depth. */
  reactorOf(model: Model, withOptional = true, found = new Set<Model>()): Model[] {
    found.add(model);
    for (const name of [...model.pom.modules, ...(withOptional ? model.pom.optionalModules : [])]) {
      const module = this.at(path.resolve(model.dir, name));
      if (module && !found.has(module)) this.reactorOf(module, withOptional, found);
    }
    return [...found];
  }

  private holds(file: string): boolean {
    return !path.relative(this.top, file).startsWith('../') && existsSync(file);
  }

  private build(pom: Pom): Model {
    const dir = path.dirname(pom.file);
    const beside = pom.parent?.relativePath ? this.at(path.resolve(dir, pom.parent.relativePath)) : undefined;
    const isParent =
      beside?.pom.artifact === pom.parent?.artifact &&
      [beside?.pom.version, beside?.version, ''].includes(pom.parent?.version);
    const parent = isParent ? beside : undefined;
    const poms = [pom];
    for (let above = parent; above; above = above.parent) poms.push(above.pom);

    const builtIn = (prefix: string, from?: Coordinates): [string, string][] =>
      Object.entries({ groupId: from?.group, artifactId: from?.artifact, version: from?.version }).flatMap(
        ([key, value]) =>
          value ? ['', 'project.', 'pom.'].map((start): [string, string] => [`${start}${prefix}${key}`, value]) : [],
      );
    const own = { ...pom, version: pom.version || (parent?.version ?? '') };
    const properties = new Map([
      ...[...builtIn('', own), ...builtIn('parent.', pom.parent)],
      ...poms.toReversed().flatMap((each) => [...each.properties]),
      ...this.definedFor(dir),
    ]);
    const expand = (text: string, depth = 0): string =>
      text.replace(/\$\{([^}]+)\}/g, (whole, key: string) => {
        const value = properties.get(key);
        return value === undefined || depth > MOST_NESTING ? whole : expand(value, depth + 1);
      });
    const nameOf = ({ group, artifact }: Coordinates): string =>
      expand(`${group || 'org.apache.maven.plugins'}:${artifact}`);
    const references = poms.flatMap((each) => each.references);
    // What a managed plugin loads is in use wherever that plugin runs. For a parent, that may be in another checkout.
    const runs = (plugin: string): boolean =>
      DEFAULT_PLUGIN.test(plugin) ||
      (pom.packaging === 'pom' && pom.modules.length === 0) ||
      references.some(({ kind, artifact }) => kind === 'tool' && artifact === plugin);
    const all: Use[] = references.map((each) => ({
      ...{ name: nameOf(each), version: expand(each.version), scope: each.scope },
      kind: each.plugin && runs(each.plugin) ? 'tool' : each.kind,
    }));
    const uses = all.map(({ name, version, kind, scope }): Use => {
      const managed = all.find((each) => each.name === name && each.kind.startsWith('managed'));
      return { name, kind, version: version || (managed?.version ?? ''), scope: scope || (managed?.scope ?? '') };
    });
    if (pom.parent)
      uses.unshift({ name: nameOf(pom.parent), version: expand(pom.parent.version), kind: 'parent', scope: '' });
    return { pom, dir, parent, uses, name: nameOf(pom), version: expand(own.version) };
  }

  /** The properties that the nearest `.mvn/maven.config` sets, such as `revision`. */
  private definedFor(dir: string): [string, string][] {
    const file = path.join(dir, '.mvn', 'maven.config');
    if (!this.holds(file)) return dir === this.top || dir === '/' ? [] : this.definedFor(path.dirname(dir));
    return [...readFileSync(file, 'utf8').matchAll(/(?<!#.*)-D\s*([^\s=]+)=(\S*)/g)].map(([, key = '', value = '']) => [
      key,
      value,
    ]);
  }
}

/** Whether a version is one version, and not a range or a property that is set elsewhere. */
export const isExact = (version: string): boolean => /^\w[\w.+-]*$/.test(version);
