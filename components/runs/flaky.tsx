import { Dices } from 'lucide-react';
import type { ReactNode } from 'react';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { TextLink } from '@/components/ui/link';
import { Pagination } from '@/components/ui/pagination';
import { Rows } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import { listFlakyTests } from '@/lib/operations/runs/flaky';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';

interface FlakyListProps {
  filter: { repo?: string | undefined; gate?: string | undefined };
  page: number;
}

export async function FlakyList({ filter, page }: FlakyListProps): Promise<ReactNode> {
  const loaded = await load(listFlakyTests, { ...filter, page });
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { tests, total, page_size } = loaded.value;
  if (total === 0 && !filter.repo && !filter.gate)
    return (
      <EmptyState icon={Dices} title="No flaky tests">
        A test appears here when it fails and then passes on the same inputs. Its gate has to report tests by name.
      </EmptyState>
    );
  return (
    <>
      <Rows empty="No flaky test matches. A gate or a repository is matched by its whole name.">
        {tests.map(({ name, file, check, gate, repo, times, at, failed_run, passed_run }) => {
          const hrefOf = (run: string): string =>
            hrefs.run(run, { check, tests: 'all', match: name.slice(0, 100) }, 'tests');
          return (
            <li
              key={`${check} ${file} ${name}`}
              className="grid grid-cols-[1fr_auto] gap-x-4 gap-y-1 px-3.5 py-2.5 md:grid-cols-[6.5rem_1fr_auto]"
            >
              <div>
                <StatusMark status="caveat">{times === 1 ? 'Once' : `${times} times`}</StatusMark>
              </div>
              <div className="wrap-anywhere min-w-0 max-md:order-last max-md:col-span-2">
                <bdi className="font-semibold">{name}</bdi>
                <p className="text-faint text-xs">
                  {repo === null ? gate : `${gate} in ${repo}`}
                  {file && (
                    <>
                      {' · '}
                      <bdi className="font-mono">{file}</bdi>
                    </>
                  )}
                </p>
              </div>
              <div className="flex flex-wrap items-baseline justify-end gap-x-3 text-muted md:flex-col md:items-end">
                <Time at={at} />
                <span className="flex gap-3 text-xs">
                  {failed_run !== passed_run && <TextLink href={hrefOf(failed_run)}>Failing run</TextLink>}
                  <TextLink href={hrefOf(passed_run)}>
                    {failed_run === passed_run ? 'Passed on a retry' : 'Passing run'}
                  </TextLink>
                </span>
              </div>
            </li>
          );
        })}
      </Rows>
      <Pagination
        page={page}
        pageSize={page_size}
        total={total}
        hrefOf={(to) => hrefs.runs({ view: 'flaky', ...filter, page: to })}
      />
    </>
  );
}
