import path from 'node:path';
import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { describeRemote } from '@/lib/engine/workspace/descriptor-values';
import { DeckError, type Source } from '@/lib/system/errors';
import { isDirectory, namesIn, readText, realPath } from '@/lib/system/files';
import { LIMITS } from '@/lib/system/limits';
import { nestedTooDeep } from '@/lib/system/yaml-checks';
import { originOf, projectUrl } from './git';
import { type FoundUnit, type LayoutSearch, pathBelowRoot } from './unit';

type Attributes = Partial<Record<string, string>>;

interface Element {
  tag: string;
  attributes: Attributes;
  source: Source;
  /** Its file, with links resolved. */
  real: string;
}

interface Project extends Attributes {
  name: string;
  path: string;
}

/** The projects of a `repo` checkout, after its local manifests. */
export async function readRepoManifest(search: LayoutSearch): Promise<FoundUnit[]> {
  const { root, warnings } = search;
  const dir = path.join(root, '.repo');
  const local = namesIn(path.join(dir, 'local_manifests')).filter((name) => name.endsWith('.xml'));
  const room = { left: LIMITS.manifestElements };
  const elements = [
    ...elementsOf(path.join(dir, 'manifest.xml'), path.join(dir, 'manifests'), room),
    ...local.flatMap((name) => elementsOf(path.join(dir, 'local_manifests', name), dir, room)),
  ];
  const all = (tag: string): Attributes[] => elements.flatMap((each) => (each.tag === tag ? [each.attributes] : []));
  const defaults: Attributes = Object.assign({}, ...all('default'));
  const remotes = new Map(all('remote').map((remote) => [remote.name, remote]));
  for (const { source } of elements.filter(({ tag }) => tag === 'submanifest')) {
    warnings.push({ message: 'A submanifest is not imported.', next: 'Add its projects to the descriptor.', source });
  }
  const manifests = await originOf(path.join(dir, 'manifests.git'), search);
  return elements
    .reduce(applyElement, [])
    .filter(
      (project) =>
        !/(^|[\s,])notdefault($|[\s,])/.test(project.groups ?? '') || isDirectory(path.join(root, project.path)),
    )
    .map((project) => {
      const remote = remotes.get(project.remote ?? defaults.remote);
      const name = project.name.replace(/\.git$/, '');
      return {
        path: project.path,
        remote: remote?.fetch ? describeRemote(projectUrl(remote.fetch, name, manifests)).remote : undefined,
        remote_id: name,
        revision: project.revision ?? remote?.revision ?? defaults.revision,
      };
    });
}

function applyElement(projects: Project[], { tag, attributes, source }: Element): Project[] {
  const refuse = (message: string, next: string): DeckError => new DeckError('invalid_file', message, next, source);
  const { name, path: where } = attributes;
  if (tag === 'project') {
    if (!name) throw refuse('This project has no name.', 'Add name="…".');
    const project = { ...attributes, name, path: pathBelowRoot(where ?? name, source) };
    if (!projects.some((other) => other.path === project.path)) return [...projects, project];
    throw refuse(`Two projects have the path ${project.path}.`, 'Put a <remove-project> before the second.');
  }
  if (tag !== 'remove-project' && tag !== 'extend-project') return projects;
  const matches = (project: Project): boolean =>
    Boolean(name || where) && (!name || project.name === name) && (!where || project.path === where);
  if (!projects.some(matches) && attributes.optional !== 'true') {
    throw refuse(`This <${tag}> matches no project above it.`, 'Correct its name or path, or remove it.');
  }
  if (tag === 'remove-project') return projects.filter((project) => !matches(project));
  const { 'dest-path': moved, groups, ...rest } = attributes;
  const arriving = moved ? projects.filter((each) => matches(each) || each.path === pathBelowRoot(moved, source)) : [];
  if (arriving.length > 1) throw refuse(`Two projects would have the path ${moved}.`, 'Give another dest-path.');
  return projects.map((project) => {
    if (!matches(project)) return project;
    const place = moved ? pathBelowRoot(moved, source) : project.path;
    return { ...project, ...rest, path: place, groups: joinGroups(project.groups, groups) };
  });
}

const joinGroups = (...groups: (string | undefined)[]): string => groups.filter(Boolean).join(',');

/** A manifest's elements in document order, with includes and nested projects spelled out. */
function elementsOf(file: string, includeDir: string, room: { left: number }, including: Element[] = []): Element[] {
  const text = readText(file);
  const via = including.at(-1);
  if (text === null) {
    throw new DeckError(
      'not_found',
      `The manifest ${file} does not exist.`,
      'Run "repo sync", or correct the name.',
      via?.source,
    );
  }
  const real = realPath(file);
  if (including.some((each) => each.real === real)) {
    throw new DeckError('invalid_file', 'This include leads back to itself.', 'Remove it.', via?.source);
  }
  let [offset, line] = [0, 1];
  const expand = (node: unknown, depth: number, parent?: Attributes): Element[] => {
    if (!(node instanceof XmlElement)) return [];
    for (; offset < node.start; offset++) if (text[offset] === '\n') line++;
    const source = { file, line };
    if (depth > LIMITS.fileNesting) throw nestedTooDeep(source);
    if (--room.left < 0) {
      const message = `With its includes, the manifest is past the limit of ${LIMITS.manifestElements} elements.`;
      throw new DeckError('limit', message, 'Include each file once, or remove projects.', source);
    }
    const attributes: Attributes = { ...node.attributes };
    if (node.name === 'project' || node.name === 'include') {
      attributes.groups = joinGroups(via?.attributes.groups, attributes.groups);
      attributes.revision ??= via?.attributes.revision;
    }
    if (parent && attributes.name) {
      attributes.path = `${parent.path ?? parent.name}/${attributes.path ?? attributes.name}`;
      attributes.name = `${parent.name}/${attributes.name}`;
    }
    const element = { tag: node.name, attributes, source, real };
    if (node.name !== 'include')
      return [element, ...node.children.flatMap((child) => expand(child, depth + 1, attributes))];
    return elementsOf(path.join(includeDir, pathBelowRoot(attributes.name ?? '', source)), includeDir, room, [
      ...including,
      element,
    ]);
  };
  return childrenOf(file, text).flatMap((node) => expand(node, including.length + 1));
}

function childrenOf(file: string, text: string): unknown[] {
  try {
    return parseXml(text, { includeOffsets: true }).root?.children ?? [];
  } catch (error) {
    if (error instanceof RangeError) throw nestedTooDeep({ file });
    if (!(error instanceof XmlError)) throw error;
    const message = `This is not valid XML: ${error.message.split(' (line')[0]}.`;
    throw new DeckError('invalid_file', message, 'Check the tags and quotes on this line.', { file, line: error.line });
  }
}
