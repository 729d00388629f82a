import clsx from 'clsx';
import { Fragment, type ReactNode } from 'react';
import { EmptyLine } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Link, TextLink } from '@/components/ui/link';
import { Pagination } from '@/components/ui/pagination';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { isChosen } from '@/lib/engine/toggles/resolve';
import { toggleMatrix } from '@/lib/operations/toggles/matrix';
import { load } from '@/lib/server/page';
import { hrefs } from '@/lib/text/hrefs';
import type { Group } from './rows';
import { layerWords, Value } from './value';
import type { View } from './view';

interface MatrixProps {
  groups: Group[];
  view: View;
  page: number;
  hrefOf(page: number): string;
}

const PINNED = 'sticky left-0 px-3.5';

export async function Matrix({ groups, view, page, hrefOf }: MatrixProps): Promise<ReactNode> {
  const loaded = await load(toggleMatrix, { ...view, page });
  if (!loaded.ok) return <ErrorState error={loaded.error} />;
  const { repos, toggles, page_size, total } = loaded.value;
  if (total === 0)
    return <EmptyLine>No repository is declared. Add one to the descriptor, and it gets a column.</EmptyLine>;
  const head = (
    <>
      <Th className={`${PINNED} bg-canvas`}>Toggle</Th>
      {repos.map((repo) => (
        <Th key={repo}>
          <TextLink quiet href={hrefs.toggles({ ...view, repo })}>
            {repo}
          </TextLink>
        </Th>
      ))}
    </>
  );
  return (
    <div className="flex flex-col gap-2.5">
      <p className="text-muted">
        A boxed value is the repository's own choice. A faint one is a default or comes from the profile.
      </p>
      <Table label="Toggles by repository" head={head}>
        {groups.map(({ title, rows }) => (
          <Fragment key={title}>
            <tr className="bg-canvas">
              <th scope="rowgroup" className={`${PINNED} py-1.5 font-semibold text-xs`}>
                {title}
              </th>
              <td colSpan={repos.length} />
            </tr>
            {rows.map(({ id, title }) => (
              <Tr key={id}>
                <th scope="row" className={`${PINNED} min-w-36 bg-surface py-2`}>
                  <TextLink quiet href={hrefs.toggle(id, view)}>
                    {title}
                  </TextLink>
                </th>
                {toggles
                  .find((each) => each.id === id)
                  ?.settings.map((setting, at) => (
                    <Td key={repos[at]} className="whitespace-nowrap">
                      <Link
                        href={hrefs.toggle(id, { ...view, repo: repos[at] })}
                        title={setting ? [layerWords(setting), setting.reason].filter(Boolean).join(': ') : undefined}
                        className={clsx(
                          'block font-mono text-xs leading-5 hover:underline',
                          !(setting && isChosen(setting)) && 'text-faint',
                        )}
                      >
                        {setting?.layer === 'repo' ? (
                          <Value value={setting.value} look="chosen" />
                        ) : (
                          (setting?.value ?? 'no value')
                        )}
                        {setting?.layer === 'repo' && <span className="sr-only"> (its own)</span>}
                      </Link>
                    </Td>
                  ))}
              </Tr>
            ))}
          </Fragment>
        ))}
      </Table>
      <Pagination page={page} pageSize={page_size} total={total} hrefOf={hrefOf} />
    </div>
  );
}
