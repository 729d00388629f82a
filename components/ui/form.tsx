'use client';

import clsx from 'clsx';
import { type ComponentProps, type ReactNode, use, useEffect, useRef, useState } from 'react';
import { FORM_FIELD, OPERATION_FIELD, type Reply } from '@/lib/server/form-reply';
import { Button, buttonClass } from './button';
import { ErrorState } from './error-state';
import { Busy, Posts, Typed } from './form-context';
import { Dismiss, Toast } from './toast';
import { type FormTarget, type Sending, useForm } from './use-form';

interface FormProps extends Omit<ComponentProps<'form'>, 'action' | 'onSubmit' | 'ref'> {
  /** Names the form for a screen reader, and tells it from the others on its page. */
  label: string;
  /** Where a refusal shows: at the form's end, floating over the page, or where a `Refusal` was placed. */
  refusal?: 'last' | 'floating' | 'placed';
}

/** Every form that changes something. It is emptied only when the server has taken it. */
export function Form<T>(props: FormProps & { sending: Sending<T> }): ReactNode {
  const { sending, label, refusal = 'last', children, ...rest } = props;
  const { reply, busy } = sending;
  const own = reply?.from === label ? reply : null;
  const element = useRef<HTMLFormElement>(null);

  // Only a new reply empties it: a form that is drawn later may have been typed into before its script ran.
  const first = useRef(own);
  useEffect(() => {
    if (own?.ok && own !== first.current) element.current?.reset();
  }, [own]);

  // By the second click of a double click, another button may stand under the pointer.
  useEffect(() => {
    const ignoreRepeat = (click: MouseEvent): void => {
      const button = click.target instanceof Element ? click.target.closest('button') : null;
      if (click.detail > 1 && button?.type === 'submit' && button.form === element.current) click.preventDefault();
    };
    document.addEventListener('click', ignoreRepeat, true);
    return () => document.removeEventListener('click', ignoreRepeat, true);
  }, []);

  return (
    <form
      {...rest}
      ref={element}
      aria-label={label}
      action={sending.action}
      onSubmit={(event) => {
        // Left to React, the fields would be reset whatever the reply.
        event.preventDefault();
        if (!busy) sending.send(new FormData(event.currentTarget, event.nativeEvent.submitter));
      }}
    >
      <input type="hidden" name={FORM_FIELD} value={label} />
      {sending.operation && <input type="hidden" name={OPERATION_FIELD} value={sending.operation} />}
      <Busy value={busy}>
        <Typed value={own?.typed}>
          <Posts value>{children}</Posts>
        </Typed>
      </Busy>
      {refusal === 'last' && <Refusal reply={own} />}
      {refusal === 'floating' && <FloatingRefusal reply={own} />}
    </form>
  );
}

/** A `Form` that shows nothing of its reply but a refusal. A server component can draw it. */
export function ActionForm<T>({ action, ...props }: FormProps & { action: FormTarget<T> }): ReactNode {
  return <Form {...props} sending={useForm(action)} />;
}

/** Not `disabled`, which would take the focus from it. */
export function Submit({ bare = false, ...props }: ComponentProps<typeof Button> & { bare?: boolean }): ReactNode {
  const Element = bare ? 'button' : Button;
  return <Element {...props} type="submit" aria-disabled={use(Busy) || undefined} />;
}

interface RefusalProps {
  reply: Reply<unknown> | null;
  action?: ReactNode;
}

export function Refusal({ reply, action }: RefusalProps): ReactNode {
  if (!reply?.error) return null;
  return (
    <InSight reply={reply} className="w-full text-left">
      <RefusalNotice reply={reply} action={action} />
    </InSight>
  );
}

/** For a form that brings it into sight together with more of its reply. */
export function RefusalNotice({ reply, action }: RefusalProps): ReactNode {
  if (!reply?.error) return null;
  return (
    <ErrorState
      error={reply.error}
      action={
        <>
          {reply.wayOut === 'sign-in' && (
            <a href="/sign-in" target="_blank" rel="noopener" className={buttonClass({ size: 'small' })}>
              Sign in
            </a>
          )}
          {reply.wayOut === 'reload' && (
            <Button size="small" onClick={() => location.reload()}>
              Reload
            </Button>
          )}
          {action}
        </>
      }
    />
  );
}

function FloatingRefusal({ reply }: { reply: Reply<unknown> | null }): ReactNode {
  const [dismissed, dismiss] = useState<Reply<unknown> | null>(null);
  if (!reply?.error || reply === dismissed) return null;
  return (
    <Toast>
      <Refusal reply={reply} action={<Dismiss onClick={() => dismiss(reply)} />} />
    </Toast>
  );
}

/** Part of a reply, which each sending brings into view. */
export function InSight({ reply, className, ...props }: ComponentProps<'div'> & { reply: Reply<unknown> }): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const wasSent = reply.from !== undefined;
  useEffect(() => {
    if (reply.from !== undefined) element.current?.scrollIntoView({ block: 'nearest' });
  }, [reply]);
  return (
    <div
      {...props}
      ref={element}
      tabIndex={-1}
      // biome-ignore lint/a11y/noAutofocus: without a script, this alone brings it into view
      autoFocus={wasSent}
      data-unfold
      // Clear of the bars that stick to the top and the bottom of a phone's screen.
      className={clsx('scroll-mt-16 scroll-mb-24 outline-none', className)}
    />
  );
}
