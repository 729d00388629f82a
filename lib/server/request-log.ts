import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import { type DestinationStream, type Logger, pino } from 'pino';
import type { LogLevel } from '@/lib/engine/hosting/settings';
import { MASK } from '@/lib/system/secrets';

/** Every secret of deck's is a longer word than this, and a run's id a shorter one. */
const SECRET_SHAPE = /[\w%-]{32,}/g;
const PATH_LENGTH = 300;

/** One JSON object a line. */
export function openLog(level: LogLevel, destination: DestinationStream = process.stdout): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters }, destination);
}

/** Writes a line when the reply has ended. Queries, cookies and bodies are never read: any may hold a secret. */
export function logRequest(log: Logger, request: IncomingMessage, response: ServerResponse): void {
  const started = performance.now();
  // Read now, because Next rewrites the URL and adds forwarding headers of its own.
  const forwarded = String(request.headers['x-forwarded-for']).split(',').at(-1)?.trim() ?? '';
  const asked = {
    method: request.method,
    path: (request.url ?? '')
      .replace(/[?#].*/s, '')
      .replace(SECRET_SHAPE, MASK)
      .slice(0, PATH_LENGTH),
    peer: request.socket.remoteAddress,
    ...(isIP(forwarded) && { forwarded_for: forwarded }),
  };
  response.once('close', () => {
    const status = response.headersSent ? response.statusCode : null;
    const line = { ...asked, status, ms: Math.round(performance.now() - started), finished: response.writableFinished };
    log[levelOf(status ?? 0)](line, 'request');
  });
}

const levelOf = (status: number): 'error' | 'warn' | 'info' =>
  status >= 500 ? 'error' : status >= 400 ? 'warn' : 'info';
