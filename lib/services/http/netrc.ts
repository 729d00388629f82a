export interface NetrcEntry {
  login?: string;
  password?: string;
}

const KEYS_WITH_VALUES = new Set(['machine', 'login', 'password', 'account']);

/** The entries for a host, in order. `default` is left out: it would hand one password to any host. */
export function netrcEntries(text: string, host: string): NetrcEntry[] {
  const entries: NetrcEntry[] = [];
  let entry: NetrcEntry = {};
  for (const [key, value] of pairsOf(text)) {
    if (key === 'login' || key === 'password') entry[key] = value;
    if (key === 'machine' || key === 'default') entry = {};
    if (key === 'machine' && value.toLowerCase() === host.toLowerCase()) entries.push(entry);
  }
  return entries;
}

function* pairsOf(text: string): Generator<[string, string]> {
  let key: string | null = null;
  let inMacro = false;
  for (const line of text.split('\n')) {
    if (inMacro) {
      inMacro = line.trim() !== '';
      continue;
    }
    for (const [word, quoted] of line.matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g)) {
      if (key) {
        yield [key, quoted?.replace(/\\(.)/g, '$1') ?? word];
        key = null;
        continue;
      }
      // Only where a key belongs: a password may start with "#", or be the word "macdef".
      inMacro = word === 'macdef';
      if (inMacro || word.startsWith('#')) break;
      if (KEYS_WITH_VALUES.has(word)) key = word;
      if (word === 'default') yield [word, ''];
    }
  }
}
