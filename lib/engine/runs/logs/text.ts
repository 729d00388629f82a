import { stripVTControlCharacters } from 'node:util';
import Anser from 'anser';
import * as z from 'zod';

/** Text in one style. A colour is `r, g, b`, as the program asked for it. */
export const spanSchema = z.object({
  text: z.string(),
  colour: z.string().optional(),
  background: z.string().optional(),
  decorations: z.array(z.string()).optional(),
});
export type Span = z.infer<typeof spanSchema>;

const ESCAPE = '\u001b';
const TO_FIRST_COLUMN = new RegExp(`${ESCAPE}\\[[01]?G`, 'g');
/** "Primary font" changes nothing, and makes Anser give a line's first words the style left by the line before. */
const CARRY_STYLE = `${ESCAPE}[10m`;

/** Without escape sequences. Line ends, tabs and carriage returns stay. */
export const withoutEscapes = (raw: string): string =>
  stripVTControlCharacters(raw.replace(TO_FIRST_COLUMN, '\r')).replace(/[^\P{Cc}\t\n\r]/gu, '');

/** What a progress line last said. */
export const lastWritten = (line: string): string => line.split('\r').findLast(Boolean) ?? '';

/** Turns lines into spans, one after the other, since a colour lasts until it is changed. */
export function createSpanParser(): (line: string) => Span[] {
  const anser = new Anser();
  return (line) => {
    let spans: Span[] = [];
    let returned = false;
    for (const chunk of anser.ansiToJson(CARRY_STYLE + line.replace(TO_FIRST_COLUMN, '\r'), { remove_empty: true })) {
      const style = {
        ...(chunk.fg && { colour: chunk.fg }),
        ...(chunk.bg && { background: chunk.bg }),
        ...(chunk.decorations.length > 0 && { decorations: chunk.decorations }),
      };
      for (const [index, text] of withoutEscapes(chunk.content).split('\r').entries()) {
        returned ||= index > 0;
        if (text === '') continue;
        if (returned) spans = [];
        returned = false;
        spans.push({ text, ...style });
      }
    }
    return spans;
  };
}

/** How test runners, compilers and runtimes announce a failure. */
export const ERROR_SIGNS =
  /^[ \t]*(?:not ok\b|[✖✗✘×●] |E {3}|Traceback \(|panic:|fatal:|npm (?:ERR!|error))|(?:Error|Exception)(?: \[\w+\])?:|\berror(?:\[\w+\]| [A-Z]+\d+)?:|\d:\d+[ \t]+error\b|\b(?:ERROR|FATAL|FAIL|FAILED|FAILURE)\b/m;

/** A test that passed may well have "Error:" in its name. */
const PASSING = /^[ \t]*(?:[✓✔√]|ok\b|PASS\b|# Subtest:)/;

export const looksLikeError = (line: string): boolean => ERROR_SIGNS.test(line) && !PASSING.test(line);
