/** The console's own words, which come before deck's commands. */
export const WORDS = [
  { names: ['status', 'st'], usage: '', about: 'where you are, and what is decided' },
  { names: ['watch'], usage: '[seconds]', about: 'the status, kept fresh until Ctrl-C' },
  { names: ['toggles', 't'], usage: '[stage]', about: 'every toggle and its value' },
  { names: ['explain', 'x'], usage: 'ID', about: 'why a toggle has its value' },
  { names: ['set'], usage: 'ID VALUE [layer]', about: 'record a value' },
  { names: ['profile'], usage: '[name]', about: 'list the profiles, or apply one' },
  { names: ['asks'], usage: '[stage]', about: 'the decisions that are still open' },
  { names: ['help', 'h', '?'], usage: '[command]', about: 'this list, or the help of a command' },
  { names: ['quit', 'q', 'exit'], usage: '', about: 'leave' },
] as const;

export const wordFor = (typed: string | undefined): (typeof WORDS)[number]['names'][0] | undefined =>
  WORDS.find(({ names }) => names.some((name) => name === typed))?.names[0];

/** The deck command that a line stands for. */
export function commandOf(words: readonly string[]): string[] {
  const [first, ...rest] = words;
  const flagged = (at: number, flag: string): string[] =>
    rest.length > at && !rest.slice(0, at + 1).some((word) => word.startsWith('--'))
      ? rest.toSpliced(at, 0, flag)
      : rest;
  switch (wordFor(first)) {
    case 'toggles':
    case 'asks':
      return ['toggle', 'list', ...flagged(0, '--stage')];
    case 'explain':
      return ['toggle', 'explain', ...rest];
    case 'set':
      return ['toggle', 'set', ...flagged(2, '--at')];
    case 'profile':
      return ['toggle', 'profile', ...flagged(1, '--at')];
    case 'help':
      return [...(rest.length > 0 ? commandOf(rest) : []), '--help'];
    default:
      return first === 'scope' && rest.length === 0 ? ['scopes'] : [...words];
  }
}
