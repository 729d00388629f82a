import type { XmlElement } from '@rgrove/parse-xml';
import { LIMITS } from '@/lib/system/limits';
import { lineNumber, linesOf, type Parsed, type ParsedCoverage, torn, Unreadable } from './parsed';
import { childrenOf } from './xml';

/** Gathers the lines of each file. A line that any record ran was run. */
class Lines {
  private readonly files = new Map<string, ParsedCoverage>();
  private count = 0;

  of(files: string[]): (line: string | number | undefined, hits: string | undefined) => void {
    const file = this.files.get(files.join()) ?? { files, lines: new Map<number, boolean>() };
    this.files.set(files.join(), file);
    return (line, hits) => {
      if (!/^\d+$/.test(String(line)) || !hits || Number.isNaN(Number(hits)))
        throw new Unreadable('one of its lines has no number or no count');
      if (++this.count > LIMITS.reportCoverageLines)
        throw new Unreadable(`it is past the limit of ${LIMITS.reportCoverageLines} lines`);
      const number = lineNumber(line);
      if (number) file.lines.set(number, file.lines.get(number) || Number(hits) > 0);
    };
  }

  get parsed(): Parsed {
    return { coverage: [...this.files.values()] };
  }
}

export const isLcov = (text: string): boolean => /^\s*(?:TN|SF):/.test(text);

export function parseLcov(text: string): Parsed {
  const all = new Lines();
  let add: ReturnType<Lines['of']> | null = null;
  for (const line of linesOf(text)) {
    if (line.startsWith('SF:')) {
      if (add) throw torn();
      add = all.of([line.slice(3)]);
    } else if (line.startsWith('DA:')) add?.(...(line.slice(3).split(',', 2) as [string, string]));
    else if (line === 'end_of_record') add = null;
  }
  if (!text.trimEnd().endsWith('end_of_record')) throw torn();
  return all.parsed;
}

export function parseCobertura(root: XmlElement): Parsed {
  const below = (from: XmlElement, ...names: string[]): XmlElement[] =>
    names.reduce((elements, name) => elements.flatMap((each) => childrenOf(each, name)), [from]);
  // Clover's root has the same name.
  if (childrenOf(root, 'packages').length === 0) throw new Unreadable('its coverage is not in the format of Cobertura');
  const sources = below(root, 'sources', 'source').slice(0, LIMITS.reportNesting);
  const all = new Lines();
  for (const element of below(root, 'packages', 'package', 'classes', 'class')) {
    const { filename = '' } = element.attributes;
    const add = all.of([...sources.map(({ text }) => `${text.trim() || '.'}/${filename}`), filename]);
    for (const { attributes } of below(element, 'lines', 'line')) add(attributes.number, attributes.hits);
  }
  return all.parsed;
}

export const isCoverProfile = (text: string): boolean => /^mode: (?:set|count|atomic)\r?\n/.test(text);

/** Go's `-coverprofile`, which counts blocks of lines. */
export function parseCoverProfile(text: string): Parsed {
  const all = new Lines();
  for (const line of linesOf(text).filter((each) => each !== '' && !each.startsWith('mode: '))) {
    const [, file, from, to, statements, hits] = /^(.+):(\d+)\.\d+,(\d+)\.\d+ (\d+) (\d+)$/.exec(line) ?? [];
    if (!file) throw torn();
    const add = all.of([file]);
    for (let number = Number(from); statements !== '0' && number <= Number(to); number++) add(number, hits);
  }
  return all.parsed;
}
