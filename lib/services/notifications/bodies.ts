import type { Notification } from '@/lib/engine/notifications/notification';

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
