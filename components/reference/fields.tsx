import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { Code } from '@/components/ui/text';
import type { Schema } from '@/lib/server/api/openapi';
import type { Route } from '@/lib/server/api/route';
import { unique } from '@/lib/system/words';

interface Field {
  name: string;
  schema: Schema;
  /** Such as "required". */
  mark?: string | undefined;
}

const asSchema = (value: unknown): Schema => (typeof value === 'object' && value !== null ? (value as Schema) : {});
const choicesOf = (schema: Schema): Schema[] | undefined => schema.anyOf ?? schema.oneOf;

export function typeOf(schema: Schema): string {
  const choices = choicesOf(schema);
  if (choices) return unique(choices.map(typeOf)).join(' | ');
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(' | ');
  if (schema.type === 'array') return `list of ${typeOf(asSchema(schema.items))}`;
  const isMap = !schema.properties && typeof schema.additionalProperties === 'object';
  return isMap ? `map of ${typeOf(asSchema(schema.additionalProperties))}` : [schema.type ?? 'any'].flat().join(' | ');
}

/** The fields of an object, or of the objects that a list, a map or a choice holds. */
export function fieldsOf(schema: Schema, side: 'request' | 'reply'): Field[] {
  if (schema.properties) {
    return Object.entries(schema.properties).map(([name, field]) => {
      const isRequired = schema.required?.includes(name) ?? false;
      const mark = side === 'request' ? isRequired && 'required' : !isRequired && 'may be absent';
      return { name, schema: asSchema(field), mark: mark || undefined };
    });
  }
  const held = choicesOf(schema) ?? [schema.items ?? schema.additionalProperties ?? []].flat().map(asSchema);
  const fields = held.flatMap((each) => fieldsOf(each, side));
  return fields.filter(({ name }, index) => fields.findIndex((other) => other.name === name) === index);
}

export function Fields({ fields, side }: { fields: readonly Field[]; side: 'request' | 'reply' }): ReactNode {
  return (
    <ul className="min-w-0 divide-y rounded-lg border bg-surface">
      {fields.map((field) => {
        const inner = fieldsOf(field.schema, side);
        return (
          <li key={field.name} className="px-3.5 py-2">
            {inner.length === 0 ? (
              <Line {...field} />
            ) : (
              <details className="open:[&>summary>svg]:rotate-90">
                <summary className="flex list-none items-start justify-between gap-2 [&::-webkit-details-marker]:hidden">
                  <Line {...field} />
                  <ChevronRight size={14} aria-hidden className="mt-0.5 text-faint transition-transform" />
                </summary>
                <div className="mt-2 mb-1">
                  <Fields fields={inner} side={side} />
                </div>
              </details>
            )}
          </li>
        );
      })}
    </ul>
  );
}

function Line({ name, schema, mark }: Field): ReactNode {
  const bounds = [
    schema.minimum !== undefined && `from ${schema.minimum}`,
    schema.maximum !== undefined && `up to ${schema.maximum}`,
    schema.maxLength !== undefined && `up to ${schema.maxLength} characters`,
    schema.default !== undefined && `default ${JSON.stringify(schema.default)}`,
  ].filter(Boolean);
  return (
    <span className="flex min-w-0 flex-wrap items-baseline gap-x-2.5 gap-y-0.5">
      <span className="wrap-anywhere font-medium font-mono text-xs">{name}</span>
      <span className="wrap-anywhere font-mono text-muted text-xs">{typeOf(schema)}</span>
      {mark && <Badge tone={mark === 'required' ? 'accent' : 'neutral'}>{mark}</Badge>}
      {bounds.length > 0 && <span className="text-faint text-xs">{bounds.join(', ')}</span>}
      {schema.description && (
        <span className="basis-full text-muted">
          <Described text={schema.description} />
        </span>
      )}
    </span>
  );
}

export function MethodMark({ method }: Pick<Route, 'method'>): ReactNode {
  return <Badge tone={method === 'GET' ? 'neutral' : method === 'DELETE' ? 'bad' : 'accent'}>{method}</Badge>;
}

/** A description of the OpenAPI document, whose only markup is backticks. */
export function Described({ text }: { text: string }): ReactNode {
  return text.split('`').map((part, index) => (index % 2 === 1 ? <Code key={index}>{part}</Code> : part));
}
