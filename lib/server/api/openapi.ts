import * as z from 'zod';
import { problemBodySchema } from '@/lib/server/problem';
import { VERSION } from '@/lib/system/package';
import { capitalize, unique } from '@/lib/system/words';
import { bodyLimitOf } from './request-body';
import { API_ROOT, type Route } from './route';

/** The groups of the reference, by the first part of a path. A part that none names is a group of its own. */
const GROUPS: Record<string, readonly string[]> = {
  Verdicts: ['bundles', 'badges', 'shares'],
  Runs: ['runs', 'evidence', 'gates', 'metrics', 'cost'],
  Board: ['board', 'tasks'],
  Consultations: ['questions', 'inbox', 'settled', 'facts', 'constraints', 'stages'],
  Advisors: ['executors', 'advice', 'proposals'],
  Toggles: ['toggles', 'choices', 'profiles'],
  Workspace: [
    'workspace',
    'repos',
    'impact',
    'order',
    'graph',
    'edges',
    'discovery',
    'scopes',
    'targets',
    'doctor',
    'search',
  ],
  Packs: ['packs', 'pack-review', 'pack-sources', 'schemas'],
  Notifications: ['channels', 'deliveries', 'events'],
  People: ['people', 'account', 'tokens', 'login'],
  Server: ['health', 'openapi.json', 'activity', 'operations', 'collection'],
};

export function groupOf(path: string): string {
  const [, first = ''] = path.split('/');
  const group = Object.keys(GROUPS).find((name) => GROUPS[name]?.includes(first));
  return group ?? capitalize(first.replaceAll('-', ' '));
}

/** Fields that mean the same in every request. A schema's own description comes first. */
const FIELD_WORDS: Record<string, string> = {
  before: 'Where to go on from, as the reply before gave it.',
  dry_run: 'Say what would happen, and change nothing.',
  force: 'Go ahead although it is refused. For a lead, with `why`.',
  freshness: '`live` waits for every source. `recent` reuses a young answer, as a page does.',
  limit: 'The most that one reply holds.',
  page: 'From 1.',
  seen: 'The version or revision that you read. With it, a later change is never replaced unseen.',
  who: 'On whose behalf. The actor is always the credential.',
  yes: 'Confirms it, where the command needs `--yes`.',
};

/** By status. */
export const PROBLEM_WORDS = {
  400: '`invalid_input`: a field, a parameter or the path is wrong.',
  401: '`unauthenticated`: no token, or one that is unknown, revoked or expired.',
  403: '`forbidden`: the role, the `Host` or the `Origin`.',
  404: '`not_found`.',
  409: '`conflict` or `refused`: the present state does not allow it.',
  413: '`limit`: the body is too large, has too many values, or is nested too deep.',
  500: '`invalid_file` or `no_workspace` on the server; `internal` for a bug.',
  503: '`unavailable`: git, the disk, the database or an outside service.',
} as const;

export type Schema = z.core.JSONSchema.JSONSchema;

interface Parameter {
  name: string;
  in: 'path' | 'query';
  required: boolean;
  description?: string | undefined;
  schema: Schema;
}

const SCOPE: Parameter = {
  name: 'scope',
  in: 'query',
  required: false,
  description: 'As `deck --scope`.',
  schema: { type: 'string' },
};

/** The same in every workspace. Its server address is relative, so it holds behind any proxy. */
export function openApiDocument(routes: readonly Route[]): object {
  const schemas: Record<string, Schema> = { Problem: jsonSchemaOf(problemBodySchema, 'output') };
  const names = new Map<string, string>();
  /** Routes that answer alike share one component, under the name of the first. */
  const refer = (schema: Schema, wanted: string): Schema => {
    const text = JSON.stringify(schema);
    const name = names.get(text) ?? wanted;
    names.set(text, name);
    schemas[name] = JSON.parse(text.replaceAll('"$ref":"#', `"$ref":"#/components/schemas/${name}`));
    return { $ref: `#/components/schemas/${name}` };
  };
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operationOf(route, refer) };
  }
  const problem = { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } };
  return {
    openapi: '3.1.0',
    info: {
      title: 'deck',
      version: VERSION,
      description: 'Replies are the JSON that the CLI prints for `--json`. A later release may add keys to them.',
      license: { name: 'MIT', identifier: 'MIT' },
    },
    servers: [{ url: API_ROOT }],
    tags: groupsOf(routes).map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: {
        token: { type: 'http', scheme: 'bearer', description: 'From `deck token create --name NAME --role ROLE`.' },
      },
      responses: Object.fromEntries(
        Object.entries(PROBLEM_WORDS).map(([status, description]) => [status, { description, content: problem }]),
      ),
      schemas,
    },
  };
}

function operationOf(route: Route, refer: (schema: Schema, name: string) => Schema): object {
  const { summary, about, roles, output, paged, path } = route;
  const [id, body] = [idOf(route), bodyOf(route)];
  const name = capitalize(id);
  const json = (schema: Schema, as: string): object => ({ 'application/json': { schema: refer(schema, name + as) } });
  const link = { description: 'The next page, as `rel="next"`. The last has none.', schema: { type: 'string' } };
  return {
    operationId: id,
    tags: [groupOf(path)],
    summary,
    description: [about, roles === 'anyone' ? 'Needs no token.' : `Roles: ${roles.join(', ')}.`].join('\n\n').trim(),
    'x-operation': route.operation,
    // Any one of them is enough.
    security: roles === 'anyone' ? [] : roles.map((role) => ({ token: [role] })),
    parameters: parametersOf(route),
    requestBody: body && {
      required: true,
      description: `At most ${bodyLimitOf(route) / 1024 / 1024} MiB.`,
      content: json(body, 'Body'),
    },
    responses: {
      200: {
        description: summary,
        headers: paged ? { Link: link } : undefined,
        content: typeof output === 'string' ? { [output]: {} } : json(jsonSchemaOf(output, 'output'), 'Reply'),
      },
      ...Object.fromEntries(
        Object.keys(PROBLEM_WORDS)
          .filter((status) => (status !== '413' || body) && (status !== '401' || roles !== 'anyone'))
          .map((status) => [status, { $ref: `#/components/responses/${status}` }]),
      ),
    },
  };
}

export function groupsOf(routes: readonly Route[]): string[] {
  const used = routes.map(({ path }) => groupOf(path));
  return unique([...Object.keys(GROUPS), ...used]).filter((name) => used.includes(name));
}

/** `POST /tasks/{id}/claim` is `postTasksByIdClaim`. */
export function idOf({ method, path }: Route): string {
  const words = path.replaceAll('{', 'by-').match(/[a-z0-9]+/gi) ?? [];
  return method.toLowerCase() + words.map(capitalize).join('');
}

export function parametersOf(route: Route): Parameter[] {
  const { fieldOf, required } = inputOf(route);
  const parameter = (name: string, place: Parameter['in']): Parameter => {
    const { description, ...schema } = fieldOf(name);
    return { name, in: place, required: place === 'path' || required.includes(name), description, schema };
  };
  return [
    ...[...route.path.matchAll(/\{(\w+)\}/g)].map(([, name = '']) => parameter(name, 'path')),
    ...(route.query ?? []).map((name) => parameter(name, 'query')),
    ...(route.scoped ? [SCOPE] : []),
  ];
}

export function bodyOf(route: Route): Schema | undefined {
  const { body } = route;
  if (!body) return undefined;
  const { fieldOf, required, $defs } = inputOf(route);
  return {
    type: 'object',
    properties: Object.fromEntries(body.map((name) => [name, fieldOf(name)])),
    required: required.filter((name) => body.includes(name)),
    additionalProperties: false,
    ...($defs && { $defs }),
  };
}

function inputOf({ input }: Route): { fieldOf(name: string): Schema; required: string[]; $defs: Schema['$defs'] } {
  const { properties = {}, required = [], $defs }: Schema = input ? jsonSchemaOf(input, 'input') : {};
  const fieldOf = (name: string): Schema => {
    const field = properties[name];
    const description = FIELD_WORDS[name];
    return { ...(description && { description }), ...(typeof field === 'object' ? field : { type: 'string' }) };
  };
  return { fieldOf, required, $defs };
}

export function jsonSchemaOf(schema: z.ZodType, io: 'input' | 'output'): Schema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: 'any',
    override({ jsonSchema }) {
      // A client that is generated from a closed reply would break on the next release's new key.
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.format === 'date-time') delete jsonSchema.pattern;
    },
  });
  return converted;
}
