import * as z from 'zod';
import { DeckError } from '@/lib/system/errors';

type Fields = Record<string, unknown>;

/** Gives each query parameter the type that an operation's input has for it. */
export function typedQuery(search: URLSearchParams, input: z.ZodType): Fields {
  const entries = [...new Set(search.keys())].map((name) => {
    const [type, values] = [typeOf(fieldsOf(input)[name]), search.getAll(name)];
    if (type === 'array') return [name, values.flatMap((value) => value.split(',')).filter(Boolean)];
    if (values.length > 1)
      throw new DeckError('invalid_input', `The parameter "${name}" is repeated.`, 'Give it once.');
    return [name, typedValue(values[0] ?? '', type)];
  });
  return Object.fromEntries(entries);
}

/** The same for a form. A field that is absent is null where it may be, and a blank one is left out where it may not be blank. */
export function typedForm(form: FormData, input: z.ZodType): Fields {
  const entries = Object.entries(fieldsOf(input)).flatMap(([name, field]) => {
    const takes = (value: unknown): boolean => z.safeParse(field, value).success;
    const [type, values] = [typeOf(field), form.getAll(name).map(textOf)];
    const value = values.at(-1);
    if (value === undefined) return !takes(undefined) && takes(null) ? [[name, null]] : [];
    if (type === 'array') return [[name, values]];
    const typed = typedValue(value, type);
    return value.trim() === '' && !takes(typed) && takes(undefined) ? [] : [[name, typed]];
  });
  return Object.fromEntries(entries);
}

/** Browsers send line ends as CRLF. */
export const textOf = (value: FormDataEntryValue | null): string => String(value ?? '').replaceAll('\r\n', '\n');

const fieldsOf = (input: z.ZodType): z.ZodRawShape => (input instanceof z.ZodObject ? input.shape : {});

function typeOf(field: z.core.$ZodType | undefined): unknown {
  const schema = field && z.toJSONSchema(field, { io: 'input', unrepresentable: 'any' });
  return (schema?.anyOf?.[0] ?? schema)?.type;
}

/** What does not convert stays text, and the operation's schema says what it expected. */
function typedValue(value: string, type: unknown): unknown {
  if (type === 'boolean') return value === '' || (z.stringbool().safeParse(value).data ?? value);
  if (type === 'integer' || type === 'number') return /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return value;
}
