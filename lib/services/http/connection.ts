import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import type * as z from 'zod';
import type { Environment } from '@/lib/system/environment';
import { DeckError } from '@/lib/system/errors';
import { LIMITS } from '@/lib/system/limits';
import { VERSION } from '@/lib/system/package';
import { parseUntrusted } from '@/lib/system/parse';
import { exchange } from './exchange';
import { type Attempt, CHECK_ADDRESS, failureOf, ServiceError, titleOf } from './failure';
import { addressOf, type Reply, type Service } from './service';
import { type Credential, findCredential, tokenVariable } from './token';

export interface Answer extends Reply {
  /** The body's JSON; undefined after a 204. */
  data: unknown;
}

export type Query = Record<string, string | number | readonly string[] | undefined>;

const FIRST_RETRY_MS = 150;

/** Requests to one service for one piece of work. It looks the token up once, so drop it when that work is done. */
export class Connection {
  // A private field shows in no log and no JSON.
  #credential: Promise<Credential | null> | undefined;
  #lastWrite = 0;

  constructor(
    readonly service: Service,
    private readonly env: Environment,
  ) {}

  get title(): string {
    return titleOf(this.service);
  }

  /** The same service and token at another address. */
  at(base: URL, changes: Partial<Service> = {}): Connection {
    const other = new Connection({ ...this.service, ...changes, base }, this.env);
    other.#credential = this.credential();
    return other;
  }

  async tokenOrigin(): Promise<string | null> {
    return (await this.credential())?.origin ?? null;
  }

  url(path: string, query: Query = {}): string {
    const pairs = Object.entries(query).flatMap(([key, values]) =>
      [values ?? []].flat().map((value) => `${key}=${encodeURIComponent(value)}`),
    );
    return `${addressOf(this.service.base)}${path}${pairs.length > 0 ? '?' : ''}${pairs.join('&')}`;
  }

  async read<T>(schema: z.ZodType<T>, path: string, query?: Query): Promise<T> {
    return this.parse(schema, (await this.send(this.url(path, query))).data);
  }

  async write(method: string, path: string, body: unknown): Promise<unknown> {
    const headers = { 'content-type': 'application/json' };
    return (await this.send(this.url(path), { method, headers, body: JSON.stringify(body) })).data;
  }

  parse<T>(schema: z.ZodType<T>, data: unknown): T {
    const { data: parsed, issue } = parseUntrusted(schema, data);
    if (!issue) return parsed;
    const where = issue.path.join('.');
    throw this.unreadable(`a reply that deck does not know${where ? ` (at "${where}")` : ''}`);
  }

  /** Resolves only with a success that holds JSON, or a 204. A write is sent again only if it surely had no effect. */
  async send(address: string, init: RequestInit = {}): Promise<Answer> {
    const { service } = this;
    const isWrite = (init.method ?? 'GET') !== 'GET';
    const credential = await this.credential();
    const authorization = this.authorize(credential, isWrite);
    const defaults = { accept: 'application/json', 'user-agent': `deck/${VERSION}` };
    const headers = { ...defaults, ...Object.fromEntries(new Headers(init.headers)), ...authorization };
    const secrets = credential ? secretsOf(credential, authorization) : [];
    const attempt: Attempt = { service, isWrite, secrets, url: new URL(address), tokenOrigin: credential?.origin };

    const once = async (): Promise<Answer> => {
      if (isWrite) await this.spaceWrites();
      const reply = await exchange(attempt, { method: init.method, body: init.body, headers });
      const failure = failureOf(reply, attempt);
      if (failure) throw failure;
      return { ...reply, data: reply.status === 204 ? undefined : this.jsonOf(reply.text) };
    };
    return pRetry(once, {
      retries: LIMITS.serviceRetries,
      minTimeout: FIRST_RETRY_MS,
      randomize: true,
      shouldRetry: async ({ error }) => {
        const { retryIn, fateUnknown } = error instanceof ServiceError ? error.facts : {};
        if (retryIn === undefined || retryIn > LIMITS.serviceWaitSeconds || (isWrite && fateUnknown)) return false;
        return sleep(retryIn * 1000, true);
      },
    });
  }

  private credential(): Promise<Credential | null> {
    this.#credential ??= findCredential(this.service.token, this.env);
    return this.#credential;
  }

  private authorize(credential: Credential | null, isWrite: boolean): Record<string, string> {
    const { service } = this;
    if (!credential) {
      if (service.readsWithoutToken && !isWrite) return {};
      const next = `Set ${tokenVariable(service.token.type)}, or add "token_command:" to the source.`;
      throw new DeckError('unavailable', `There is no token for ${this.title}.`, next);
    }
    const headers = service.authorize(credential);
    if (Object.values(headers).some((value) => /[^\x20-\x7e]/.test(value))) {
      const message = `The token from ${credential.origin} holds a line break or a character outside ASCII.`;
      throw new DeckError('unavailable', message, 'Copy the token again, with nothing around it.');
    }
    return headers;
  }

  private async spaceWrites(): Promise<void> {
    const due = Math.max(Date.now(), this.#lastWrite + (this.service.writeGapMs ?? 0));
    this.#lastWrite = due;
    await sleep(Math.max(0, due - Date.now()));
  }

  private jsonOf(text: string): unknown {
    const prefix = this.service.jsonPrefix ?? '';
    try {
      return JSON.parse(text.startsWith(prefix) ? text.slice(prefix.length) : text);
    } catch {
      if (!text.trim()) throw this.unreadable('an empty reply');
      throw this.unreadable(/^\s*</.test(text) ? 'a web page in place of JSON' : 'a reply that is not JSON');
    }
  }

  private unreadable(what: string): ServiceError {
    return new ServiceError('unavailable', `${this.title} sent ${what}.`, CHECK_ADDRESS, { fateUnknown: true });
  }
}

/** The token in each form that a service could echo. */
function secretsOf({ token }: Credential, authorization: Record<string, string>): string[] {
  const sent = Object.values(authorization).map((value) => value.replace(/^(Basic|Bearer) /, ''));
  return [...sent, encodeURIComponent(token), token];
}
