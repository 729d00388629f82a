export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/** Each only hands the line to deck, so none goes out of date. Where deck offers nothing, the shell offers files. */
export const SCRIPTS: Record<Shell, string> = {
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
