import { Info } from 'lucide-react';
import type { ReactNode } from 'react';
import { fileKey, lineHref } from '@/components/diffs/address';
import { Excerpt } from '@/components/diffs/lines';
import { type Colourer, createColourer } from '@/components/diffs/syntax';
import { visible } from '@/components/diffs/visible';
import { More } from '@/components/ui/section';
import { StatusMark } from '@/components/ui/status';
import { Time } from '@/components/ui/time';
import type { ListedCheckChange } from '@/lib/engine/bundles/review-schema';
import { plural, unique } from '@/lib/system/words';
import { lineOf } from './findings';
import { AcknowledgeForm, WithdrawAcknowledgementForm } from './forms';
import { FileLink, FoldedItem, Item } from './item';
import { checkoutsOf, type Reading } from './reading';

const IN_SIGHT = 3;
/** Of one list: how many have their lines here, and how many are named. The diff has the lines of the others. */
const WITH_LINES = 20;
const LISTED = 200;

/** Those that block. The button acknowledges only those that are listed, and stands below them all. */
export function CheckChanges({ reading }: { reading: Reading }): ReactNode {
  const { task, review } = reading.bundle;
  const waiting = review.check_changes.filter(({ blocks, acknowledged }) => blocks && !acknowledged);
  const acknowledged = review.check_changes.filter((change) => change.acknowledged);
  const colour = createColourer();
  return (
    <>
      {waiting.length > 0 && (
        <Item mark={<StatusMark status="weakened">Checks changed</StatusMark>}>
          <ChangeList changes={waiting} inSight={WITH_LINES} {...{ reading, colour }} />
          {reading.may?.acknowledge && (
            <AcknowledgeForm task={task.id} changes={unique(waiting.slice(0, LISTED).map(({ id }) => id))} />
          )}
        </Item>
      )}
      {acknowledged.length > 0 && (
        <Item mark={<StatusMark status="caveat">Checks changed</StatusMark>}>
          <ChangeList changes={acknowledged} inSight={IN_SIGHT} {...{ reading, colour }} />
        </Item>
      )}
    </>
  );
}

export const notesOf = ({ bundle }: Reading): ListedCheckChange[] =>
  bundle.review.check_changes.filter(({ blocks, acknowledged }) => !blocks && !acknowledged);

/** Those that are only told of. */
export function CheckNotes({ reading }: { reading: Reading }): ReactNode {
  const [notes, more] = [notesOf(reading), reading.bundle.review.more_notes];
  if (notes.length === 0) return null;
  const mark = (
    <span className="inline-flex items-center gap-1.5 align-top font-medium text-muted">
      <Info size={14} aria-hidden /> {notes.length + more > 1 ? 'Notes' : 'Note'}
    </span>
  );
  return (
    <FoldedItem
      mark={mark}
      label={
        notes.length + more > 1
          ? `${notes.length + more} smaller changes to the checks.`
          : visible(notes[0]?.summary ?? '')
      }
    >
      <ChangeList changes={notes} inSight={LISTED} reading={reading} colour={createColourer()} />
      {more > 0 && <p className="mt-2 text-muted">{plural(more, 'more note is', 'more notes are')} not listed.</p>}
    </FoldedItem>
  );
}

interface ChangeListProps {
  changes: ListedCheckChange[];
  inSight: number;
  reading: Reading;
  colour: Colourer;
}

function ChangeList({ changes, inSight, reading, colour }: ChangeListProps): ReactNode {
  const hasDiff = checkoutsOf(reading).length > 0;
  const rows = changes.slice(0, LISTED).map((change, index) => {
    const { id, checkout, repo, file, summary, more, acknowledged } = change;
    const lines = index < WITH_LINES ? change.lines : [];
    const hrefOf = (line: string): string | undefined =>
      hasDiff && file !== null ? lineHref(reading.place, fileKey(checkout, file), line) : undefined;
    return (
      <li key={`${checkout} ${id}`} className="flex flex-col gap-1.5">
        <p className="flex flex-wrap items-baseline justify-between gap-x-3">
          <span className="min-w-0">{visible(summary)}</span>
          {file === null ? (
            <span className="text-muted text-xs">in {repo}</span>
          ) : (
            <FileLink checkout={checkout} file={file} line={lineOf(change)} reading={reading} />
          )}
        </p>
        {lines.length > 0 && <Excerpt path={file ?? ''} lines={lines} colour={colour} hrefOf={hrefOf} />}
        {lines.length > 0 && more > 0 && <p className="text-faint text-xs">And {plural(more, 'more line')}.</p>}
        {acknowledged && (
          <div className="flex flex-wrap items-center gap-x-2 text-muted text-xs">
            <p>
              Acknowledged by <span className="font-medium text-ink">{acknowledged.actor}</span>{' '}
              <Time at={acknowledged.at} />.
            </p>
            {reading.may?.acknowledge && <WithdrawAcknowledgementForm task={reading.bundle.task.id} change={id} />}
          </div>
        )}
      </li>
    );
  });
  const list = (some: ReactNode): ReactNode => <ul className="mb-0.5 flex flex-col gap-2.5">{some}</ul>;
  return (
    <>
      {list(rows.slice(0, inSight))}
      {rows.length > inSight && (
        <More label={`${rows.length - inSight} more like these`}>{list(rows.slice(inSight))}</More>
      )}
      {changes.length > LISTED && (
        <p className="text-muted">{changes.length - LISTED} more are not listed here. The diff has them.</p>
      )}
    </>
  );
}
