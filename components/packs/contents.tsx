import { Fragment, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { TextLink } from '@/components/ui/link';
import { Markdown } from '@/components/ui/markdown';
import { ListSection, Row } from '@/components/ui/section';
import { SourceRef } from '@/components/ui/source';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { PackDetail } from '@/lib/engine/packs/review/review';
import { listOf, plural } from '@/lib/system/words';
import { hrefs } from '@/lib/text/hrefs';
import { Caught, characters, GateTime, historyBasis } from './figures';

const ROW = 'grid gap-x-8 gap-y-1.5 px-3.5 py-3 md:grid-cols-[minmax(0,1fr)_15rem]';
const HEAD = 'wrap-anywhere flex flex-wrap items-center gap-x-2 gap-y-1';
const ASIDE = 'wrap-anywhere text-muted text-xs leading-5 md:text-right';
// A longer text is folded, so that one rule cannot bury the rest.
const CHARACTERS_IN_SIGHT = 600;

export function PackGates({ gates, runs }: Pick<PackDetail, 'gates'> & { runs: number }): ReactNode {
  return (
    <ListSection id="gates" title="Gates" description={historyBasis(runs)}>
      {gates?.map(({ id, title, from_level, command, overrides, source, history }) => (
        <li key={`${id} ${source.line}`} className={ROW}>
          <div className="flex flex-col gap-1">
            <p className={HEAD}>
              <span className="font-medium">{title}</span>
              {title !== id && <span className="text-faint">{id}</span>}
              <Badge title="Rung">{from_level}</Badge>
              {overrides && <Badge tone="accent">Overrides</Badge>}
            </p>
            {command && (
              <code className="wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-5">{command}</code>
            )}
            <SourceRef source={source} short />
          </div>
          <div className={ASIDE}>
            <p className="text-ink text-sm">
              {history.runs > history.blocked && 'Caught '}
              <Caught history={history} />
            </p>
            {history.mean_seconds !== null && (
              <p>
                <GateTime history={history} />
              </p>
            )}
            {history.skipped > 0 && <p>Skipped in {plural(history.skipped, 'run')}</p>}
            {history.last_failure && (
              <p>
                Last failed in{' '}
                <TextLink href={hrefs.run(history.last_failure.run, { check: history.last_failure.check }, 'log')}>
                  {history.last_failure.task}
                </TextLink>
                , <Time at={history.last_failure.at} />
              </p>
            )}
          </div>
        </li>
      ))}
    </ListSection>
  );
}

export function PackEcosystems({ ecosystems }: Pick<PackDetail, 'ecosystems'>): ReactNode {
  return (
    <ListSection id="ecosystems" title="Ecosystems" description="How to find, install and link one kind of package.">
      {ecosystems?.map(({ id, manifests, steps, overrides, source }) => (
        <li key={`${id} ${source.line}`} className="flex flex-col gap-1.5 px-3.5 py-3">
          <p className={HEAD}>
            <span className="font-medium">{id}</span>
            {manifests?.map((name) => (
              <Code key={name} title="Manifest">
                {name}
              </Code>
            ))}
            {overrides && <Badge tone="accent">{manifests?.length === 0 ? 'Switches it off' : 'Overrides'}</Badge>}
          </p>
          {steps.length > 0 && (
            <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-4 text-xs leading-5">
              {steps.map(({ name, command }) => (
                <Fragment key={name}>
                  <dt className="text-faint">{name}</dt>
                  <dd className="wrap-anywhere whitespace-pre-wrap font-mono">{command.trim() || '(switched off)'}</dd>
                </Fragment>
              ))}
            </dl>
          )}
          <SourceRef source={source} short />
        </li>
      ))}
    </ListSection>
  );
}

/** A dormant pack's toggles exist only under its `scope`. */
export function PackToggles({ toggles, scope }: Pick<PackDetail, 'toggles'> & { scope: string | null }): ReactNode {
  return (
    <ListSection id="toggles" title="Toggles">
      {toggles?.map(({ id, title, summary, values, default: fallback, overrides, source }) => (
        <li key={`${id} ${source.line}`} className={ROW}>
          <div className="flex flex-col gap-1">
            <p className={HEAD}>
              <TextLink quiet href={hrefs.toggle(id, { scope })}>
                {title}
              </TextLink>
              {title !== id && <span className="text-faint">{id}</span>}
              {overrides && <Badge tone="accent">Overrides {listOf(overrides)}</Badge>}
            </p>
            {summary && <p className="wrap-anywhere text-muted">{summary}</p>}
            {values.length > 0 && (
              <p className={HEAD}>
                {values.map((value) => (
                  <Code key={value}>{value}</Code>
                ))}
              </p>
            )}
          </div>
          <div className={ASIDE}>
            {fallback && <p>Default: {fallback}</p>}
            <SourceRef source={source} short />
          </div>
        </li>
      ))}
    </ListSection>
  );
}

export function PackDocuments({
  id,
  title,
  documents,
}: Pick<PackDetail, 'documents'> & { id: string; title: string }): ReactNode {
  return (
    <ListSection id={id} title={title}>
      {documents.map(({ kind, path, title: name, text, paths, repos, always_on_chars }) => (
        <li key={path} className={ROW}>
          <div className="flex flex-col gap-1">
            <p className={HEAD}>
              <span className="font-medium">{name}</span>
              {kind !== 'rule' && <Badge>{kind}</Badge>}
            </p>
            {text.length <= CHARACTERS_IN_SIGHT ? (
              <Markdown text={text} className="text-muted" />
            ) : (
              <details>
                <summary className="w-fit text-muted">Read it</summary>
                <Markdown text={text} className="text-muted" />
              </details>
            )}
          </div>
          <div className={ASIDE}>
            <p>
              {paths.length > 0 ? (
                <>
                  Loads for <Code>{paths.join(', ')}</Code>
                </>
              ) : (
                <>Always loaded: {characters(always_on_chars)}</>
              )}
            </p>
            {repos.length > 0 && <p>Only in {listOf(repos)}</p>}
            <SourceRef source={{ file: path }} />
          </div>
        </li>
      ))}
    </ListSection>
  );
}

export function PackVendored({ vendored }: Pick<PackDetail, 'vendored'>): ReactNode {
  const description = (
    <>
      As recorded when taken. <Code>deck pack update</Code>, in the pack's folder, compares each with its source.
    </>
  );
  return (
    <ListSection id="vendored" title="Vendored" description={description}>
      {vendored?.map(({ path, source, ref, commit, at, updated }) => (
        <Row key={path}>
          <span className="wrap-anywhere font-medium">{path}</span>
          <span className="wrap-anywhere text-muted">from {source}</span>
          {ref !== 'default' && <Badge>{ref}</Badge>}
          {commit && <Code title={commit}>{commit.slice(0, 10)}</Code>}
          <span className="text-faint sm:ml-auto">{at && <Time at={updated ?? at} />}</span>
        </Row>
      ))}
    </ListSection>
  );
}
