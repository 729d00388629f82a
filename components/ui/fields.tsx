'use client';

import clsx from 'clsx';
import { Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, use } from 'react';
import { LABEL_FIELD } from '@/lib/server/form-reply';
import type { Query } from '@/lib/text/hrefs';
import { FieldLabel, Posts, Typed } from './form-context';

// 16px on a phone, because Safari zooms in on anything smaller.
const CONTROL =
  'min-w-0 rounded-md border border-line-strong bg-surface px-2.5 font-normal text-[16px] text-ink placeholder:text-faint focus-visible:outline-offset-[-1px] disabled:opacity-50 aria-invalid:border-bad sm:text-sm';

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** One control. */
  children: ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-1">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="flex flex-col gap-1 font-medium">
        {label}
        <FieldLabel value={label}>{children}</FieldLabel>
      </label>
      {hint && <p className="text-faint text-xs">{hint}</p>}
    </div>
  );
}

/** What a refused form sent under a name. Undefined wherever the browser itself has kept the field. */
function useTyped(name: string | undefined): string[] | undefined {
  return use(Typed)?.flatMap(([each, value]) => (each === name ? [value] : []));
}

function useText({ name, defaultValue }: ComponentProps<'input' | 'textarea' | 'select'>) {
  const [kept = defaultValue] = useTyped(name) ?? [];
  return { defaultValue: kept, 'data-unfold': String(kept ?? '') !== String(defaultValue ?? '') || undefined };
}

/** Tells the server what the form calls a field. A control does so itself; a group of ticks or of rows needs one. */
export function Named({ name, label }: { name: string | undefined; label: string | undefined }): ReactNode {
  const [posts, around] = [use(Posts), use(FieldLabel)];
  const shown = label ?? around;
  // A field of one row among many has the row's id after its name.
  return posts && name && shown ? (
    <input type="hidden" name={LABEL_FIELD + name.replace(/[.:].*/s, '')} value={shown} />
  ) : null;
}

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return (
    <>
      <input {...props} {...useText(props)} className={clsx(CONTROL, 'h-9 sm:h-8', className)} />
      <Named name={props.name} label={props['aria-label']} />
    </>
  );
}

/** A `Field` around an `Input`. */
export function InputField({
  label,
  hint,
  ...props
}: ComponentProps<'input'> & Omit<FieldProps, 'children'>): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <Input {...props} />
    </Field>
  );
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  return (
    <>
      <textarea rows={3} {...props} {...useText(props)} className={clsx(CONTROL, 'py-1.5', className)} />
      <Named name={props.name} label={props['aria-label']} />
    </>
  );
}

export function Select({ className, ...props }: ComponentProps<'select'>): ReactNode {
  const kept = useText(props);
  // React resets a select to the default that it was first drawn with, so a new default needs a new select.
  return (
    <>
      <select key={String(kept.defaultValue)} {...props} {...kept} className={clsx(CONTROL, 'h-9 sm:h-8', className)} />
      <Named name={props.name} label={props['aria-label']} />
    </>
  );
}

/** The options of a `Select`. Each is a value, or a value with its label. */
export function Options({ of }: { of: readonly (string | readonly [value: string, label: string])[] }): ReactNode {
  return of.map((option) => {
    const [value, label] = typeof option === 'string' ? [option, option] : option;
    return (
      <option key={value} value={value}>
        {label}
      </option>
    );
  });
}

/** A checkbox or a radio, without its label. */
export function Tick(props: ComponentProps<'input'> & { type: 'checkbox' | 'radio' }): ReactNode {
  const kept = useTyped(props.name)?.includes(String(props.value ?? 'on'));
  return <input {...props} defaultChecked={kept ?? props.defaultChecked} />;
}

export function Checkbox({ label, ...props }: ComponentProps<'input'> & { label: ReactNode }): ReactNode {
  return (
    <label className="inline-flex items-center gap-2">
      <Tick {...props} type="checkbox" className="size-4" />
      {label}
    </label>
  );
}

export function SearchInput({ label, className, ...props }: ComponentProps<'input'> & { label: string }): ReactNode {
  return (
    <div className={clsx('relative min-w-0', className)}>
      <Search
        size={14}
        aria-hidden
        className="pointer-events-none absolute top-1/2 left-2.5 -translate-y-1/2 text-faint"
      />
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        spellCheck={false}
        {...props}
        className="w-full pl-8"
      />
    </div>
  );
}

/** Carries the rest of a page's address through a GET form. */
export function HiddenFields({ values }: { values: Query }): ReactNode {
  return Object.entries(values).flatMap(([name, given]) =>
    [given]
      .flat()
      .map((value) => (value ? <input key={`${name}=${value}`} type="hidden" name={name} value={value} /> : null)),
  );
}
