import type { Command, Option } from 'commander';

/** Spells out unambiguous prefixes, such as `--dry` for `--dry-run`. The manual promises them, and commander has none. */
export function expandFlagPrefixes(program: Command, args: readonly string[]): string[] {
  let command = program;
  let inherited: readonly Option[] = [];
  let isValue = false;
  let ended = false;
  return args.map((arg) => {
    ended ||= arg === '--' && !isValue;
    if (ended || isValue) {
      isValue = false;
      return arg;
    }
    if (!arg.startsWith('--')) {
      const sub = command.commands.find((candidate) => candidate.name() === arg);
      if (sub) [inherited, command] = [command === program ? [] : command.options, sub];
      return arg;
    }
    const [flag = '', ...value] = arg.split('=');
    const options = [...command.options, ...inherited];
    const exact = options.filter(({ long }) => long === flag);
    const matches = exact.length > 0 ? exact : options.filter(({ long }) => long?.startsWith(flag));
    const [option] = matches;
    if (!option || matches.some(({ long }) => long !== option.long)) return arg;
    isValue = option.required && value.length === 0;
    return [option.long, ...value].join('=');
  });
}
