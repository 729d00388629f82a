import * as z from 'zod';
import type { FileKind } from './kinds';

type Node = z.core.JSONSchema.JSONSchema;
type Child = Node | boolean;

const FLAG_WORDS = '^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$';

/** Draft 7 is the one that every YAML editor knows. */
export function jsonSchemaOf({ schema, title }: FileKind): Record<string, unknown> {
  const { $schema, ...root } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  return { $schema, title: `deck: ${title}`, ...asEditorsSee(root, true) };
}

export const schemaText = (kind: FileKind): string => `${JSON.stringify(jsonSchemaOf(kind), null, 2)}\n`;

/** The reader sees each scalar as text, and an empty key as absent. An editor sees booleans, numbers and nulls. */
function asEditorsSee(node: Node, mayBeEmpty: boolean): Record<string, unknown> {
  const { type, format, default: _, propertyNames, properties, items, anyOf, additionalProperties, ...rest } = node;
  const below = (child: Child, empty: boolean): unknown =>
    typeof child === 'boolean' ? child : asEditorsSee(child, empty);
  const types = [type ?? []].flat().flatMap((each) => (each === 'string' ? scalarTypes(node) : [each]));
  const keys = Object.entries(properties ?? {}).map(([key, child]) => [
    key,
    below(child, !node.required?.includes(key)),
  ]);
  return {
    ...rest,
    ...(type && { type: mayBeEmpty ? [...types, 'null'] : types }),
    ...(format === 'flag' && { pattern: FLAG_WORDS }),
    ...(format === 'uri' && { pattern: '^\\s*[A-Za-z][A-Za-z0-9+.-]*:' }),
    ...(node.enum && mayBeEmpty && { enum: [...node.enum, null] }),
    ...(anyOf && { anyOf: anyOf.map((option) => below(option, mayBeEmpty)) }),
    ...(items && !Array.isArray(items) && { items: below(items, false) }),
    ...(properties && { properties: Object.fromEntries(keys) }),
    ...(additionalProperties !== undefined && { additionalProperties: below(additionalProperties, true) }),
  };
}

function scalarTypes({ format, enum: values }: Node): string[] {
  if (format === 'flag') return ['boolean', 'string'];
  if (format === 'number') return ['number', 'string'];
  return format === 'uri' || values ? ['string'] : ['string', 'number', 'boolean'];
}
