import type { ReactNode } from 'react';
import { Named, Tick } from '@/components/ui/fields';

interface Props {
  legend: string;
  repos: readonly string[];
  ticked?: readonly string[] | undefined;
}

export function RepoPicker({ legend, repos, ticked = [] }: Props): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{legend}</legend>
      <Named name="repos" label={legend} />
      <div className="flex max-h-44 flex-wrap gap-1.5 overflow-y-auto">
        {repos.map((repo) => (
          <label
            key={repo}
            className="wrap-anywhere flex min-h-8 items-center gap-1.5 rounded-md border px-2 font-mono text-xs has-checked:border-accent/50 has-checked:bg-accent-soft sm:min-h-7"
          >
            <Tick type="checkbox" name="repos" value={repo} defaultChecked={ticked.includes(repo)} />
            {repo}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
