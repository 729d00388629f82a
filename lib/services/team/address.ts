import { DeckError } from '@/lib/system/errors';

/** A team server's origin. `where` names what gave the text. The text is not quoted: it may be a pasted token. */
export function serverAddress(text: string, where: string): string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : null;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url.origin;
  const next = 'Write it with a scheme and no password, such as https://deck.example.com.';
  throw new DeckError('invalid_input', `${where} is not the address of a server.`, next);
}
