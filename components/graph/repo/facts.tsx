import type { ReactNode } from 'react';
import { TextLink } from '@/components/ui/link';
import { Fact, Facts } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { StatusMark } from '@/components/ui/status';
import { Code } from '@/components/ui/text';
import type { OutputOf } from '@/lib/operations/operation';
import type { showRepo } from '@/lib/operations/workspace/repos/show';
import { hrefs } from '@/lib/text/hrefs';

const CHECKOUTS = {
  own: 'Its own git checkout',
  shared: 'A folder in a git checkout',
  outside_git: <StatusMark status="caveat">Outside git</StatusMark>,
  absent: <StatusMark status="missing">Not checked out</StatusMark>,
};

export function RepoFacts({ repo }: { repo: OutputOf<typeof showRepo> }): ReactNode {
  return (
    <Facts>
      <Fact label="Path">{repo.path ? <Code>{repo.path}</Code> : 'None declared'}</Fact>
      {repo.checkout !== 'elsewhere' && <Fact label="On this machine">{CHECKOUTS[repo.checkout]}</Fact>}
      {repo.remote_id && <Fact label="Remote">{repo.remote_id}</Fact>}
      {repo.build_target && <Fact label="Build target">{repo.build_target}</Fact>}
      <Fact label="Scopes">
        <span className="flex flex-wrap gap-x-3">
          {repo.scopes.length === 0 && 'None'}
          {repo.scopes.map((scope) => (
            <TextLink key={scope} href={hrefs.graph({ repo: repo.name, scope })}>
              {scope}
            </TextLink>
          ))}
        </span>
      </Fact>
      <Fact label="Declared at">
        <SourceRef source={repo.source} />
      </Fact>
    </Facts>
  );
}
