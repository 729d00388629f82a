import { DeckError, messageOf } from './errors';
import { readText } from './files';

/** A JSON file's data; undefined when it is absent. */
export function readJson(file: string): unknown {
  const text = readText(file);
  if (text === null) return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    const offset = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = offset ? text.slice(0, Number(offset)).split('\n').length : undefined;
    throw new DeckError('invalid_file', 'This is not valid JSON.', 'Check its commas, quotes and brackets.', {
      file,
      line,
    });
  }
}
