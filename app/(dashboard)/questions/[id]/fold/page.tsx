import type { ReactNode } from 'react';
import { FoldForm } from '@/components/consultations/fold-form';
import { ConsultationPage, CurrentAnswer, excerpt } from '@/components/consultations/parts';
import { EmptyState } from '@/components/ui/empty-state';
import { ErrorState } from '@/components/ui/error-state';
import { Notice } from '@/components/ui/notice';
import { EmptyLine } from '@/components/ui/section';
import { Tabs } from '@/components/ui/tabs';
import { offeredOptions } from '@/lib/engine/consultations/consultation';
import { foldKindSchema } from '@/lib/engine/consultations/fold';
import { foldConsultation, listFoldChoices } from '@/lib/operations/consultations/fold';
import { showConsultation } from '@/lib/operations/consultations/show';
import { load, pageContext } from '@/lib/server/page';
import { hrefs, idFromSegment, oneValue } from '@/lib/text/hrefs';

const TITLE = 'Fold into a pack';
export const metadata = { title: TITLE };

const LABELS = { rule: 'A rule', toggle: 'A toggle', gate: 'A gate' };

export default async function FoldPage({
  params,
  searchParams,
}: PageProps<'/questions/[id]/fold'>): Promise<ReactNode> {
  const id = idFromSegment((await params).id);
  const [loaded, choices] = await Promise.all([load(showConsultation, { id }), load(listFoldChoices, {})]);
  const trail = [{ label: loaded.ok ? excerpt(loaded.value.question, 80) : id, href: hrefs.question(id) }];
  const framed = (children: ReactNode): ReactNode => (
    <ConsultationPage title={TITLE} trail={trail}>
      {children}
    </ConsultationPage>
  );
  if (!loaded.ok) return framed(<ErrorState error={loaded.error} />);
  if (!choices.ok) return framed(<ErrorState error={choices.error} />);
  const entry = loaded.value;
  const { answer, suggestion, folded } = entry;
  const { role } = (await pageContext()).actor;
  if (!foldConsultation.roles.includes(role))
    return framed(<EmptyLine>A lead or an admin folds answers. Send one this page.</EmptyLine>);
  if (answer === null) return framed(<EmptyLine>It has no answer to fold yet.</EmptyLine>);
  if (choices.value.packs.length === 0)
    return framed(<EmptyState title="There is no pack to fold it into" command="deck pack new --help" />);

  const kinds = foldKindSchema.options.filter((kind) => kind !== 'gate' || role === 'admin');
  const wanted = oneValue((await searchParams).as) ?? suggestion?.as;
  const as = kinds.find((kind) => kind === wanted) ?? 'rule';
  const options = offeredOptions(entry);
  const values = options.flatMap(({ value, description }, row) => [
    [`value:${row}`, value],
    [`impact:${row}`, description?.replace(/\s+/g, ' ') ?? ''],
  ]);
  const start = { title: entry.decision ?? excerpt(entry.question, 120), text: answer, ...Object.fromEntries(values) };
  return framed(
    <>
      <CurrentAnswer entry={entry} />
      {folded.length > 0 && (
        <Notice tone="warn">
          It is folded already, into {folded.map(({ pack, file }) => `${pack} (${file})`).join(', ')}. This adds to
          that.
        </Notice>
      )}
      <div className="flex flex-col gap-2">
        <Tabs
          label="Fold it as"
          tabs={kinds.map((kind) => ({
            label: LABELS[kind],
            href: hrefs.fold(id, { as: kind }),
            current: kind === as,
          }))}
        />
        {suggestion && (
          <p className="text-muted">
            deck suggests a {suggestion.as}: {suggestion.why}.{' '}
            {!kinds.includes(suggestion.as) && 'Only an admin can write one.'}
          </p>
        )}
      </div>
      <FoldForm
        key={as}
        id={entry.id}
        as={as}
        again={folded.length > 0}
        start={start}
        rows={Math.max(3, options.length + 1)}
        choices={choices.value}
      />
    </>,
  );
}
