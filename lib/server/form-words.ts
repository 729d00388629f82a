import { describeBadInput } from '@/lib/system/parse';
import { LABEL_FIELD } from './form-reply';
import type { Failure } from './problem';

/** Flags whose field has another name. */
const FIELD_OF_FLAG: Record<string, string> = { 'gate-id': 'name' };

/** With its placeholder, as in `--paths GLOB` or `--values a,b`. A quoted command is matched whole, to be left alone. */
const FLAG = /"(?:deck|git) [^"]*"|(?<![\w-])--([a-z][a-z-]*)(?: (?:[A-Z][A-Z=]+\b|a,b))?/g;
const ASIDE = / \([^()"]*--[a-z][^()"]*\)/g;

/** An error as it reads beside a form: a field goes by its label, and so does a flag that stands for one. */
export function inFormWords(error: Failure, form: FormData): Failure {
  const labelOf = (key: string): string | undefined => {
    // A list is sent as one field for each item.
    const label = form.get(LABEL_FIELD + key) ?? form.get(LABEL_FIELD + key.replace(/s$/, ''));
    return label ? `“${label}”` : undefined;
  };
  const steps = error.next
    .replace(ASIDE, '')
    .split(/(?<=\.) (?=[A-Z"])/)
    .flatMap((sentence) => {
      let hasNoField = false;
      const worded = sentence.replace(FLAG, (match, flag?: string) => {
        const label = flag && labelOf(FIELD_OF_FLAG[flag] ?? flag.replaceAll('-', '_'));
        hasNoField ||= label === undefined && flag !== undefined;
        return label ?? match;
      });
      return hasNoField ? [] : worded;
    });
  const message = error.input ? describeBadInput(error.input, labelOf) : error.message;
  return { ...error, message, next: steps.join(' ') || 'Change the form, and send it again.' };
}
