'use client';

import { usePathname, useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect, useState } from 'react';
import { CopyButton } from '@/components/ui/copy-button';
import { type Control, edits, labelOf, noteEdit } from '@/components/ui/edits';
import { Notice } from '@/components/ui/notice';
import { Dismiss, Toast } from '@/components/ui/toast';

interface Entry {
  form: string;
  name: string;
  value: string;
  /** Null for text, and for a select. */
  checked: boolean | null;
  isText: boolean;
}

const isTick = (control: Control): control is HTMLInputElement => ['checkbox', 'radio'].includes(control.type);

function entryOf([control, form]: [Control, string]): Entry {
  const { name, value } = control;
  const isText = !isTick(control) && 'defaultValue' in control && value.trim() !== '' && value !== control.defaultValue;
  return { form, name, value, checked: isTick(control) ? control.checked : null, isText };
}

/** Returns whether the page has its field. */
function putBack({ form, name, value, checked }: Entry): boolean {
  const control = [...document.querySelectorAll<Control>('input, textarea, select')].find(
    (each) => each.name === name && labelOf(each.form) === form && (checked === null || each.value === value),
  );
  if (!control) return false;
  if (isTick(control)) control.checked = checked === true;
  else control.value = value;
  control.closest('details')?.setAttribute('open', '');
  control.dispatchEvent(new Event('input', { bubbles: true }));
  return true;
}

function takeRemoved(): Entry[] {
  const removed = [...edits].filter(([control]) => !control.isConnected);
  for (const [control] of removed) edits.delete(control);
  return removed.map(entryOf);
}

/** Carries what is typed and not sent through a reload, and shows it when a refresh has taken its field away. */
export function UnsentDrafts({ person, renderedAt }: { person: string; renderedAt: number }): ReactNode {
  const key = `deck.unsent ${person} ${usePathname()}?${useSearchParams()}`;
  const [homeless, setHomeless] = useState<Entry[]>([]);

  useEffect(() => {
    const onInput = ({ target }: Event): void => noteEdit(target);
    document.addEventListener('input', onInput);
    for (const field of document.querySelectorAll<HTMLInputElement>('input, textarea')) {
      if (field.checked !== field.defaultChecked || (field.defaultValue !== field.value && !isTick(field)))
        noteEdit(field);
    }
    return () => document.removeEventListener('input', onInput);
  }, []);

  useEffect(() => {
    // The person has left those forms.
    takeRemoved();
    const store = (): void => {
      if (edits.size > 0) sessionStorage.setItem(key, JSON.stringify([...edits].map(entryOf)));
    };
    const stored: Entry[] = JSON.parse(sessionStorage.getItem(key) ?? '[]');
    sessionStorage.removeItem(key);
    const left = stored.filter((entry) => !putBack(entry) && entry.isText);
    if (left.length > 0) setHomeless(left);
    const listening = new AbortController();
    addEventListener('pagehide', store, { signal: listening.signal });
    // A page that comes back from the browser's cache has its fields still.
    addEventListener('pageshow', () => sessionStorage.removeItem(key), { signal: listening.signal });
    return () => listening.abort();
  }, [key]);

  // Each drawing of the page may remove a field.
  useEffect(() => {
    const left = takeRemoved().filter((entry) => !putBack(entry) && entry.isText);
    if (left.length > 0) setHomeless((earlier) => [...earlier, ...left]);
  }, [renderedAt]);

  if (homeless.length === 0) return null;
  const text = homeless.map(({ value }) => value).join('\n\n');
  return (
    <Toast>
      <Notice
        tone="warn"
        title="The page has changed, and the field that you were typing in is gone. This was not sent:"
        action={<Dismiss onClick={() => setHomeless([])} />}
      >
        <div className="mt-1 flex items-start gap-1">
          <p className="wrap-anywhere max-h-48 flex-1 overflow-y-auto whitespace-pre-wrap text-ink">{text}</p>
          <CopyButton text={text} label="Copy your text" />
        </div>
      </Notice>
    </Toast>
  );
}
