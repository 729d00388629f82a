import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { quote } from 'shlex';
import { diffAddress, hrefAt, viewQuery } from '@/components/diffs/address';
import { DiffViewer } from '@/components/diffs/viewer';
import { ErrorState } from '@/components/ui/error-state';
import { HiddenFields } from '@/components/ui/fields';
import { ActionForm, Submit } from '@/components/ui/form';
import { TextLink } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { EmptyLine } from '@/components/ui/section';
import { LinkMenu } from '@/components/ui/tabs';
import { Code } from '@/components/ui/text';
import { Time } from '@/components/ui/time';
import type { CheckoutView } from '@/lib/engine/diffs/view';
import { listOf } from '@/lib/system/words';
import { findingsOf } from './findings';
import { MergeLine } from './heads';
import { checkoutsOf, type Reading, tabHref } from './reading';

export function BundleDiff({ reading }: { reading: Reading }): ReactNode {
  const { bundle, diff, place, query, tab } = reading;
  if (!diff) return bundle.review.diffs.length > 0 && <Notice>This link shows no source, so it has no diff.</Notice>;
  const all = <TextLink href={tabHref(reading, 'changes', 'tabs')}>Show all changes</TextLink>;
  if (!diff.changes.ok) return <ErrorState error={diff.changes.error} action={query.since && all} />;
  const { since } = diff.changes.value;
  const checkouts = checkoutsOf(reading).filter(({ files }) => files.length > 0);
  const unsent = checkoutsOf(reading).filter(({ source }) => source === 'missing');
  const unsentNotice = unsent.length > 0 && (
    <Notice tone="warn" title={`The diff of ${listOf(unsent.map(({ name }) => name))} has not been sent here`}>
      Run <Code>deck bundle --task {quote(bundle.task.id)}</Code> where the checkouts are. Until then,{' '}
      <TextLink href="#change">the changed files</TextLink> are only listed.
    </Notice>
  );
  if (checkouts.length === 0 && unsentNotice) return unsentNotice;
  if (checkouts.length === 0)
    return (
      since && (
        <EmptyLine>
          Nothing has changed since {since.label}, <Time at={since.at} />. {all}
        </EmptyLine>
      )
    );
  const describe = ({ repos }: CheckoutView): ReactNode => {
    const repo = repos.flatMap((name) => bundle.change.repos[name] ?? [])[0];
    return repo && !since && <MergeLine {...repo} />;
  };
  return (
    <section aria-label="Diff" className="flex min-w-0 flex-col gap-3">
      <h2 className="sr-only">Diff</h2>
      {unsentNotice}
      {since && (
        <Notice tone="accent">
          This is only what changed since {since.label}, <Time at={since.at} />. {all}
        </Notice>
      )}
      <DiffViewer
        checkouts={checkouts}
        findings={findingsOf(reading, since !== null)}
        address={diffAddress(place, query)}
        reader={diff.reader}
        isForPrint={tab !== 'changes'}
        describe={describe}
      />
    </section>
  );
}

/** Chooses what the diff is compared with, and records the reader's last look. */
export function SinceControls({ reading }: { reading: Reading }): ReactNode {
  const { bundle, diff, place, query, revisions, may } = reading;
  if (!diff?.changes.ok || bundle.review.diffs.length === 0) return null;
  const { last_look: look, diffs } = diff.changes.value;
  const address = diffAddress(place, query);
  const choice = (label: string, since: typeof address.since) => ({
    label,
    href: hrefAt(place, { ...viewQuery(address), since }),
    current: since === address.since,
  });
  const choices = [
    ...(look ? [choice('My last look', 'last')] : []),
    ...revisions.map((number) => choice(`Revision ${number}`, number)),
  ];
  return (
    <div className="ml-auto flex flex-wrap items-center justify-end gap-2 py-1.5">
      {look?.is_current && (
        <p className="text-faint text-xs">
          You marked this as seen <Time at={look.at} />.
        </p>
      )}
      {look && !look.is_current && address.since !== 'last' && (
        <TextLink href={choice('', 'last').href} scroll={false} className="text-xs">
          It has changed since you last looked
        </TextLink>
      )}
      {choices.length > 0 && <LinkMenu label="Since" choices={[choice('The base', undefined), ...choices]} />}
      {may?.markSeen && !look?.is_current && (
        <ActionForm action="diffs.mark_seen" label="Last look" refusal="floating">
          <HiddenFields values={{ task: bundle.task.id, diffs }} />
          <Submit title="Later you can ask for only what has changed since now">
            <Eye size={14} aria-hidden /> Mark as seen
          </Submit>
        </ActionForm>
      )}
    </div>
  );
}
