// Shell scripts that a root puts on its gates' PATH in the place of programs.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { quote } from 'shlex';

const ENTER = '.enter';

/** The first such program on PATH that is no stand-in. */
export function findProgram(name: string): string | undefined {
  const dirs = (process.env.PATH ?? '').split(':').filter((dir) => dir && !existsSync(path.join(dir, ENTER)));
  return dirs.map((dir) => path.join(dir, name)).find(existsSync);
}

/**
 * A unit can hold several roots, and its gates start with the variables of the first. So a stand-in that is called in
 * the folder of another root takes on that root's variables, and hands the call over.
 */
export class StandIns {
  readonly dir: string;

  /** `marker` is the variable that says whose variables are in force. */
  constructor(
    private readonly root: string,
    store: string,
    private readonly marker: string,
  ) {
    this.dir = path.join(store, 'bin');
  }

  add(name: string, script: string): void {
    const enter = `here=$(pwd -P)/; IFS=:; for dir in $PATH; do [ ! -f "$dir/${ENTER}" ] || . "$dir/${ENTER}"; done; unset IFS`;
    this.write(name, `#!/bin/sh\n${enter}\n${script}`, 0o755);
  }

  /** `lists` go before what variables such as PATH hold. Returns the variables for the root's answer. */
  setVariables(vars: Record<string, string>, lists: Record<string, string>): Record<string, string> {
    const all = { ...vars, [this.marker]: this.root };
    const lines = [
      `case $here in ${quote(`${this.root}/`)}*) if [ "$${this.marker}" != ${quote(this.root)} ]; then`,
      ...Object.entries(all).map(([name, value]) => `export ${name}=${quote(value)}`),
      ...Object.entries(lists).map(([name, first]) => `export ${name}=${quote(first)}"\${${name}:+:$${name}}"`),
      'exec "${0##*/}" "$@"; fi ;; esac',
    ];
    this.write(ENTER, lines.join('\n'), 0o644);
    return all;
  }

  private write(name: string, text: string, mode: number): void {
    mkdirSync(this.dir, { recursive: true });
    writeFileSync(path.join(this.dir, name), `${text}\n`, { mode });
  }
}
