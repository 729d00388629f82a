import { stripVTControlCharacters } from 'node:util';
import { OUTPUT_FORMATS, type OutputFormat } from '@/lib/engine/packs/schemas/ecosystems';
import { isCargo, parseCargo } from './formats/cargo';
import { isCoverProfile, isLcov, parseCobertura, parseCoverProfile, parseLcov } from './formats/coverage';
import { isGo, parseGo } from './formats/go';
import { parseJunit } from './formats/junit';
import { type Parsed, Unreadable } from './formats/parsed';
import { isTap, parseTap } from './formats/tap';
import { rootOf } from './formats/xml';

const IN_OUTPUT: Record<OutputFormat, { is(text: string): boolean; parse(text: string): Parsed }> = {
  go: { is: isGo, parse: parseGo },
  cargo: { is: isCargo, parse: parseCargo },
  tap: { is: isTap, parse: parseTap },
};

export type ParsedAs = Parsed & { format?: OutputFormat };

/** The reports in what a command printed, among whatever else. */
export function parseOutput(output: string, formats: readonly OutputFormat[] = OUTPUT_FORMATS): ParsedAs[] {
  const text = stripVTControlCharacters(output);
  return formats.flatMap((format) =>
    IN_OUTPUT[format].is(text) ? [{ ...IN_OUTPUT[format].parse(text), format }] : [],
  );
}

/** The reports in a file, whose content tells the format. Throws `Unreadable`. */
export function parseReport(text: string): ParsedAs[] {
  if (text.trim() === '') throw new Unreadable('it is empty');
  if (isLcov(text)) return [parseLcov(text)];
  if (isCoverProfile(text)) return [parseCoverProfile(text)];
  const root = /^\s*</.test(text) ? rootOf(text) : null;
  if (root?.name === 'testsuites' || root?.name === 'testsuite') return [parseJunit(root)];
  if (root?.name === 'coverage') return [parseCobertura(root)];
  const found = root ? [] : parseOutput(text);
  if (found.length === 0) throw new Unreadable('it is in no format that deck reads');
  return found;
}
