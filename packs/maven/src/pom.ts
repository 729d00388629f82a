import { readFileSync } from 'node:fs';
import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { Failure } from '@/packs/support/script';

export interface Coordinates {
  group: string;
  artifact: string;
  version: string;
}

export interface Reference extends Coordinates {
  /** `tool` is a plugin, an extension, or something that one of them loads. */
  kind: 'dependency' | 'managed' | 'import' | 'tool' | 'managed-tool';
  scope: string;
  /** The artifact id of the managed plugin that loads it. */
  plugin?: string;
}

/** One file as it is written, with what all its profiles add. */
export interface Pom extends Coordinates {
  file: string;
  packaging: string;
  parent: (Coordinates & { relativePath: string }) | undefined;
  modules: string[];
  /** Those that only a profile lists. */
  optionalModules: string[];
  properties: Map<string, string>;
  references: Reference[];
}

export class Unreadable extends Failure {
  constructor(
    readonly file: string,
    readonly reason: string,
    readonly line?: number,
  ) {
    super(`${file} cannot be read (${reason})`);
  }
}

const childrenOf = (element: XmlElement): XmlElement[] => element.children.filter((node) => node instanceof XmlElement);

/** The elements at the end of a path such as `modules/module`. */
export const select = (from: XmlElement, route: string): XmlElement[] =>
  route.split('/').reduce((found, name) => found.flatMap(childrenOf).filter((each) => each.name === name), [from]);

export const textAt = (from: XmlElement, route: string): string => select(from, route)[0]?.text.trim() ?? '';

export function readXml(file: string): XmlElement {
  try {
    // Maven knows the entities of HTML, which people use in their names.
    const { root } = parseXml(new TextDecoder().decode(readFileSync(file)).trimStart(), {
      ignoreUndefinedEntities: true,
    });
    if (root) return root;
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    throw new Unreadable(file, error.message.replace(/ \(line [\s\S]*/, ''), error.line);
  }
  throw new Unreadable(file, 'It is empty');
}

const coordinatesOf = (element: XmlElement): Coordinates => ({
  ...{
    group: textAt(element, 'groupId'),
    artifact: textAt(element, 'artifactId'),
    version: textAt(element, 'version'),
  },
});

export function readPom(file: string): Pom {
  const project = readXml(file);
  const own = coordinatesOf(project);
  if (project.name !== 'project' || !own.artifact)
    throw new Unreadable(file, 'It has no <project> with an <artifactId>');
  const [above] = select(project, 'parent');
  const parent = above && {
    ...coordinatesOf(above),
    relativePath: select(above, 'relativePath')[0]?.text.trim() ?? '../pom.xml',
  };
  const profiles = select(project, 'profiles/profile');
  const modulesOf = (element: XmlElement): string[] =>
    ['modules/module', 'subprojects/subproject']
      .flatMap((route) => select(element, route))
      .map(({ text }) => text.trim());
  const byDefault = profiles.filter((profile) => textAt(profile, 'activation/activeByDefault') === 'true');
  // A profile that may not be active only fills gaps.
  const properties = [...profiles, project, ...byDefault]
    .flatMap((each) => select(each, 'properties'))
    .flatMap(childrenOf);
  return {
    ...{ file, parent, artifact: own.artifact, packaging: textAt(project, 'packaging') || 'jar' },
    ...{ group: own.group || (parent?.group ?? ''), version: own.version || (parent?.version ?? '') },
    ...{ modules: modulesOf(project), optionalModules: profiles.flatMap(modulesOf) },
    properties: new Map(properties.map(({ name, text }) => [name, text.trim()])),
    references: [project, ...profiles].flatMap(referencesIn),
  };
}

function referencesIn(section: XmlElement): Reference[] {
  const as =
    (kind: Reference['kind']) =>
    (element: XmlElement): Reference => {
      const scope = textAt(element, 'scope');
      return { ...coordinatesOf(element), scope, kind: scope === 'import' ? 'import' : kind };
    };
  const tools = (route: string): XmlElement[] => select(section, route).flatMap(artifactsIn);
  return [
    ...select(section, 'dependencies/dependency').map(as('dependency')),
    ...select(section, 'dependencyManagement/dependencies/dependency').map(as('managed')),
    ...[...tools('build/plugins'), ...tools('build/extensions')].map(as('tool')),
    ...select(section, 'build/pluginManagement/plugins/plugin').flatMap((plugin) => [
      as('managed-tool')(plugin),
      ...childrenOf(plugin)
        .flatMap(artifactsIn)
        .map((part) => ({ ...as('managed-tool')(part), plugin: textAt(plugin, 'artifactId') })),
    ]),
  ];
}

/** Plugins name artifacts at any depth: as their dependencies, as annotation processors, or as things to unpack. */
function artifactsIn(element: XmlElement): XmlElement[] {
  if (/^exclu/.test(element.name)) return [];
  const isArtifact = /^(?:plugin|extension|dependency|path|annotationProcessorPath|artifactItem)$/.test(element.name);
  return [
    ...(isArtifact && textAt(element, 'artifactId') ? [element] : []),
    ...childrenOf(element).flatMap(artifactsIn),
  ];
}
