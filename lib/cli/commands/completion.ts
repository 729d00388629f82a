import { Argument, type Command } from 'commander';
import { example } from '@/lib/cli/define';
import type { CreateProgram, Terminal } from '@/lib/cli/terminal';

const shellArgument = (): Argument => new Argument('<shell>', 'the shell').choices(SHELLS);

export function register(program: Command, terminal: Terminal, createProgram: CreateProgram): void {
  program
    .command('completion')
    .description('print the script that lets a shell complete commands, flags and names')
    .addArgument(shellArgument())
    .addHelpText('after', example('eval "$(deck completion bash)"', 'deck completion fish | source'))
    .action((shell: Shell) => terminal.print(SCRIPTS[shell]));

  program
    .command('__complete', { hidden: true })
    .addArgument(shellArgument())
    .argument('<line>', 'the command line up to the cursor')
    .argument('[replaced]', 'the end of it that bash will replace')
    .action(async (shell: Shell, line: string, replaced = '') => {
      const { candidatesFor, parseTypedLine, quoteForLine } = await import('@/lib/cli/completion');
      const typed = parseTypedLine(line);
      const command = typed.before.findIndex((word) => !/^\w+=/.test(word));
      const candidates = await candidatesFor(createProgram, typed.before.slice(command + 1), typed.current);
      // bash starts a new word after "=" and ":".
      const kept = typed.current.endsWith(replaced) ? typed.current.length - replaced.length : 0;
      const lines = candidates.flatMap(({ value, description }) => {
        if (shell === 'bash') return quoteForLine(value.slice(kept), typed);
        if (shell === 'fish') return description ? `${value}\t${description}` : value;
        return `${value.replace(/[\\:]/g, '\\$&')}${description ? `:${description}` : ''}`;
      });
      terminal.print(lines);
    });
}

const SHELLS = ['bash', 'zsh', 'fish'] as const;
type Shell = (typeof SHELLS)[number];

/** Each only hands the line to deck, so none goes out of date. Where deck offers nothing, the shell offers files. */
const SCRIPTS: Record<Shell, string> = {
  bash: `_deck() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$candidate")
  done < <(command deck __complete bash -- "\${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
}
complete -o default -F _deck deck`,
  zsh: `#compdef deck
_deck() {
  local -a candidates
  candidates=(\${(f)"$(command deck __complete zsh -- "\${(j: :)words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)"})
  if (( $#candidates )); then _describe deck candidates; else _files; fi
}
if [[ $funcstack[1] == _deck ]]; then _deck "$@"; else compdef _deck deck; fi`,
  fish: `function __deck_complete
    set -l candidates (command deck __complete fish -- (commandline -cp | string collect) 2>/dev/null)
    if set -q candidates[1]
        printf '%s\\n' $candidates
    else
        __fish_complete_path (commandline -ct)
    end
end
complete -c deck -f -a '(__deck_complete)'`,
};
