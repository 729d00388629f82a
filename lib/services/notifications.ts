import { randomBytes } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import type { Attempt, Notification } from '@/lib/engine/notifications/notification';
import { networkFaultOf } from '@/lib/services/http/network';
import { retryAfter } from '@/lib/services/http/service';
import { LIMITS } from '@/lib/system/limits';
import { VERSION } from '@/lib/system/package';

interface PostResult extends Attempt {
  /** Another try would meet the same refusal. */
  final: boolean;
  /** What the receiver's `Retry-After` asks for. */
  waitSeconds: number;
}

interface Receiver {
  kind: 'webhook' | 'slack';
  url: string;
  secret: string | null;
}

export const newSigningSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;

/**
 * One try. What it returns is shown in the log, so it holds neither the URL, which is a secret, nor the reply's body,
 * which may be that of a service that only the server reaches.
 */
export async function postNotification({ kind, url, secret }: Receiver, id: string, body: string): Promise<PostResult> {
  const now = new Date();
  const at = now.toISOString();
  const signed = secret && {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  };
  const headers = { 'content-type': 'application/json', 'user-agent': `deck/${VERSION}`, ...signed };
  const signal = AbortSignal.timeout(LIMITS.deliverySeconds * 1000);
  let response: Response;
  try {
    response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual', cache: 'no-store' });
  } catch (error) {
    const fault = networkFaultOf(error);
    const why = signal.aborted
      ? `No answer within ${LIMITS.deliverySeconds} s.`
      : `No connection${fault.why ? ` (${fault.why})` : ''}.`;
    return { at, status: null, error: why, final: false, waitSeconds: 0 };
  }
  response.body?.cancel().catch(() => {});
  const { status, ok } = response;
  return {
    at,
    status,
    error: ok ? null : describeStatus(kind, status),
    // A team's own receiver may be half deployed, so only "gone" is its last word.
    final: kind === 'slack' ? status < 500 && status !== 429 && status !== 408 : status === 410,
    waitSeconds: retryAfter(response.headers) ?? 0,
  };
}

function describeStatus(kind: Receiver['kind'], status: number): string {
  if (status < 400) return `It answered ${status}, and deck follows no redirect. Add the channel with its final URL.`;
  if (kind === 'slack' && [403, 404, 410].includes(status))
    return `Slack answered ${status}: the webhook or its channel is closed. Add the channel with a new URL.`;
  return `It answered ${status}.`;
}

/** Slack's limit for a section is 3,000 characters, and an escaped one takes up to five. */
const SLACK_TEXT = 550;

export function webhookBody({ topic, at, task, summary, url, data }: Notification): string {
  return JSON.stringify({ type: topic, timestamp: at, data: { task, summary, url, ...data } });
}

/** People's words go in `plain_text`, where Slack reads no markup, and escaped, so that none can ping a channel. */
export function slackBody({ summary, lines, url }: Notification): string {
  const section = (text: object): object => ({ type: 'section', text });
  const title = escaped(summary);
  const blocks = [
    section({ type: 'mrkdwn', verbatim: true, text: url ? `*<${escaped(url, Infinity)}|${title}>*` : `*${title}*` }),
    ...(lines.length > 0 ? [section({ type: 'plain_text', emoji: false, text: escaped(lines.join('\n')) })] : []),
  ];
  return JSON.stringify({ text: title, blocks, unfurl_links: false });
}

function escaped(text: string, most = SLACK_TEXT): string {
  const characters = [...text];
  const cut = characters.length > most ? `${characters.slice(0, most).join('')}…` : text;
  return cut.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
