import type * as z from 'zod';
import type { Role } from '@/lib/operations/roles';

export const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
export type Method = (typeof METHODS)[number];

/** What the OpenAPI document says about one method of one route. */
export interface Spec {
  summary: string;
  /** Markdown, for what the summary and the schemas leave unsaid. */
  about?: string | undefined;
  /** The operation that it calls. */
  operation?: string;
  /** `anyone` needs no token. */
  roles: readonly Role[] | 'anyone';
  /** An object that holds the fields of the path, the query and the body. */
  input?: z.ZodType;
  query?: readonly string[];
  body?: readonly string[] | undefined;
  /** Its body may be larger than others. */
  upload?: true | undefined;
  /** The schema of a JSON reply, or the media type of another. */
  output: z.ZodType | string;
  /** It takes `scope`, like `deck --scope`. */
  scoped?: boolean;
  /** A reply links to its next page. */
  paged?: boolean;
}

export interface Handler {
  (request: Request, segment: { params: Promise<object> }): Response | Promise<Response>;
  /** Null for a method that the route refuses. */
  spec?: Spec | null | undefined;
}

/** For a handler that `endpoint` did not make. */
export function described(spec: Spec | null, handler: Handler): Handler {
  const copy: Handler = (request, segment) => handler(request, segment);
  copy.spec = spec;
  return copy;
}
