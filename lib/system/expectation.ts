import type * as z from 'zod';
import { plural } from './words';

const TYPES: Record<string, string> = {
  array: 'a list',
  object: 'a map',
  record: 'a map',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

const FORMATS: Record<string, string> = {
  datetime: 'a date and time',
  date: 'a date',
  email: 'an email address',
  url: 'a URL',
  base64: 'text in base64',
};

/** What a value should have been, for a check that has no message of its own. A `refine` gives it as `params.expected`. */
export function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return TYPES[issue.expected];
    case 'invalid_value':
      return `one of ${issue.values.join(', ')}`;
    case 'invalid_format':
      return FORMATS[issue.format];
    case 'too_small':
      if (issue.origin === 'string' && issue.minimum === 1) return 'some text';
      return bound(issue.origin, issue.inclusive ? 'at least' : 'more than', issue.minimum);
    case 'too_big':
      return bound(issue.origin, issue.inclusive ? 'at most' : 'less than', issue.maximum);
    case 'custom':
      return issue.params?.expected;
    default:
      return undefined;
  }
}

function bound(origin: string, side: string, limit: number | bigint): string {
  if (origin === 'string') return `${side} ${plural(Number(limit), 'character')}`;
  return origin === 'array' ? `a list of ${side} ${plural(Number(limit), 'item')}` : `${side} ${limit}`;
}
