import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

export interface Requirement {
  /** Normalised. Empty for a folder or an address that does not give it. */
  name: string;
  extras: string[];
  range: string;
  marker: string;
  url?: string;
  /** Absolute. */
  folder?: string;
}

export const normalise = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** Without a byte order mark. PowerShell writes the output of `pip freeze` as UTF-16, and pip reads that. */
export function readText(file: string): string {
  const bytes = readFileSync(file);
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes).replace(/\r\n?/g, '\n');
}

const NAMED = /^([A-Za-z0-9][\w.-]*)\s*(?:\[([^\]]*)\])?\s*(?:@\s*(\S.*)|\(?\s*([<>=!~][^()]*)?\)?)$/;
const ARCHIVE = /\.(?:whl|zip|tar\.\w+|tgz)$/;
const extrasIn = (text = ''): string[] => text.match(/[\w.-]+/g)?.map(normalise) ?? [];

/** One requirement as PEP 508 or pip has it, with paths from `dir`. Null for any other text. */
export function parseRequirement(text: string, dir: string): Requirement | null {
  const [, head = '', marker = ''] = /^(.*?)\s*(?:;\s*([("'a-z].*["')a-z]))?$/s.exec(text.trim()) ?? [];
  const [, name, extras, place, range = ''] =
    (ARCHIVE.test(head) && !head.includes('@') ? null : NAMED.exec(head)) ?? [];
  if (name) {
    const named = { name: normalise(name), extras: extrasIn(extras), range: range.replace(/\s/g, ''), marker };
    return { ...named, ...(place ? placeOf(place, dir) : {}) };
  }
  const [, where = '', wanted] = /^(.*?)(?:\[([^\]]*)\])?$/s.exec(head) ?? [];
  if (!/^\.|\//.test(where) && !ARCHIVE.test(where)) return null;
  const given = /[#&]egg=([\w.-]+)/.exec(where)?.[1] ?? /([\w.]+)-\d[^/]*\.whl$/.exec(where)?.[1] ?? '';
  return { name: normalise(given), extras: extrasIn(wanted), range: '', marker, ...placeOf(where, dir) };
}

export function placeOf(place: string, dir: string): Pick<Requirement, 'url' | 'folder'> {
  if (/^(?!file:)[a-z][a-z0-9+]+:|^git@/.test(place)) return { url: place };
  // Hatch and PDM have a word for the project's folder.
  const local = place.replace(/^\{root:uri\}|^file:\/*\$\{PROJECT_ROOT\}/, '.').replace(/^file:(\/\/)?|#.*/g, '');
  const file = path.resolve(dir, place.startsWith('file:') ? decodeURI(local) : local);
  return ARCHIVE.test(file) ? { url: `file://${encodeURI(file)}` } : { folder: file };
}

/** As a line of a requirements file. */
export function formatRequirement({ name, extras, range, marker, url }: Requirement): string {
  const named = `${name}${extras.length > 0 ? `[${extras.join(',')}]` : ''}`;
  const head = url ? (name ? `${named} @ ${url}` : url) : `${named}${range}`;
  return marker ? `${head} ; ${marker}` : head;
}

export interface RequirementsFile {
  requirements: Requirement[];
  constraints: Requirement[];
  /** Lines such as `--index-url`. */
  options: string[];
  hasHashes: boolean;
}

/** With the files that it includes. Folders are taken from `dir`, since pip takes them from where it runs. */
export function readRequirements(file: string, dir: string, seen = new Set<string>()): RequirementsFile {
  const found: RequirementsFile = { requirements: [], constraints: [], options: [], hasHashes: false };
  seen.add(file);
  for (const raw of readText(file)
    .replace(/(^|\s)#.*/gm, '')
    .replaceAll('\\\n', ' ')
    .split('\n')) {
    const line = raw.trim();
    const [, flag, value = ''] = /^(-[rce]|--requirement|--constraint|--editable)[\s=]*(.+)/.exec(line) ?? [];
    if (flag && !/^--?e/.test(flag)) {
      const other = path.resolve(path.dirname(file), value);
      const isConstraint = /^--?c/.test(flag);
      // The installer fetches an address, and names a file that is missing.
      if (!existsSync(other)) found.options.push(`${flag} ${value.includes('://') ? value : other}`);
      else if (!seen.has(other)) {
        const inner = readRequirements(other, dir, new Set(seen));
        found[isConstraint ? 'constraints' : 'requirements'].push(...inner.requirements);
        found.constraints.push(...inner.constraints);
        found.options.push(...inner.options);
        found.hasHashes ||= inner.hasHashes;
      }
    } else if (line) {
      const requirement =
        !flag && line.startsWith('-') ? null : parseRequirement((value || line).replace(/\s+--\w.*/, ''), dir);
      if (requirement) found.requirements.push(requirement);
      else found.options.push(withFullPath(line, path.dirname(file)));
      found.hasHashes ||= line.includes('--hash');
    }
  }
  return found;
}

/** A folder of wheels is named from its requirements file, and the line will stand in another. */
function withFullPath(option: string, dir: string): string {
  const folder = /^(?:-f|--find-links)[\s=]*(.+)/.exec(option)?.[1];
  const full = folder && path.resolve(dir, folder);
  return full && existsSync(full) ? `--find-links ${pathToFileURL(full).href}` : option;
}
