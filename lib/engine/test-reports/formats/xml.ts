import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { requireFew, requireShallow, Unreadable } from './parsed';

// Runners copy a test's output into the file, with characters that XML forbids.
const FORBIDDEN = /[^\t\n\r -\ufffd]|&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcef]|1[\da-f]));/gi;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it is about the codes that colour a terminal
const COLOUR = /(?:\x1b|&#0*27;|&#x0*1b;|#x1B)(?:\[[\d;]*[a-z])?/gi;

/** The parser reads no DTD, so a declared entity is an error and never expands. */
export function rootOf(text: string): XmlElement {
  requireFew(text, '<', 'tags');
  try {
    const { root } = parseXml(text.replace(COLOUR, '').replace(FORBIDDEN, '').trimStart());
    if (!root) throw new Unreadable('it holds no element');
    return root;
  } catch (error) {
    if (error instanceof RangeError) requireShallow(Number.POSITIVE_INFINITY);
    if (!(error instanceof XmlError)) throw error;
    throw new Unreadable(
      /^Named entity/.test(error.message)
        ? `it uses an entity at line ${error.line}, and deck expands none`
        : `its XML is cut off or broken at line ${error.line}`,
    );
  }
}

export const childrenOf = (element: XmlElement, ...names: string[]): XmlElement[] =>
  element.children.filter((child): child is XmlElement => child instanceof XmlElement && names.includes(child.name));
