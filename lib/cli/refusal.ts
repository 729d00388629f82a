import { type DeckError, formatSource } from '@/lib/system/errors';
import { plain } from './format';

export function describeRefusal({ source, message, next }: DeckError): string {
  const text = `deck: ${source ? `${formatSource(source)}: ` : ''}${message}\n  ${next}`;
  return text.split('\n').map(plain).join('\n');
}
