import { unstable_isUnrecognizedActionError, unstable_rethrow } from 'next/navigation';
import { startTransition, useActionState, useEffect, useState } from 'react';
import type * as z from 'zod';
import { FORM_FIELD, type FormAction, type Reply } from '@/lib/server/form-reply';
import { LIMITS } from '@/lib/system/limits';
import { forgetEdits } from './edits';
import { submit } from './submit';

/** A second tap or key press within this time is meant for the first button, whatever has taken its place. */
const REPEAT_MS = 500;

export interface Sending<T> {
  /** Where the form goes straight to an operation: its name. */
  operation: string | undefined;
  reply: Reply<T> | null;
  /** What the last reply holds, if the form was taken. */
  done: T | undefined;
  /** Whether the reply is still to come. */
  pending: boolean;
  /** Whether its buttons are at rest. */
  busy: boolean;
  /** What the browser posts to until a script runs. */
  action(form: FormData): void;
  send(form: FormData): void;
}

/** The name of an operation that has `form`, or a `formAction` where a form needs more than one call. */
export type FormTarget<T> = string | FormAction<T>;

/** `useForm` for an operation, with the type of its answer. */
export const useOperationForm = <O extends { output: z.ZodType }>(name: string): Sending<z.output<O['output']>> =>
  useForm(name);

/** The state of one or more `Form`s. */
export function useForm<T>(target: FormTarget<T>, initial: Reply<T> | null = null): Sending<T> {
  const [action, operation] = typeof target === 'string' ? [submit as FormAction<T>, target] : [target, undefined];
  // React writes a form that works without a script only for the server's own function.
  const [reply, dispatch, pending] = useActionState(typeof window === 'undefined' ? action : caught(action), initial);
  const [isRecent, setRecent] = useState(false);
  useEffect(() => {
    if (!isRecent) return;
    const timer = setTimeout(() => setRecent(false), REPEAT_MS);
    return () => clearTimeout(timer);
  }, [isRecent]);
  return {
    operation,
    reply,
    done: reply?.ok ? reply.value : undefined,
    pending,
    busy: pending || isRecent,
    action: dispatch,
    send(form) {
      setRecent(true);
      startTransition(() => dispatch(form));
    },
  };
}

/** An error that left the action would replace the page, and the form with it. */
function caught<T>(action: FormAction<T>): FormAction<T> {
  return async (previous, form) => {
    const from = String(form.get(FORM_FIELD));
    try {
      const reply = await action(previous, form);
      forgetEdits(from, reply.ok ? undefined : (reply.saved ?? []));
      return reply;
    } catch (thrown) {
      try {
        unstable_rethrow(thrown);
      } catch (redirect) {
        forgetEdits(from);
        throw redirect;
      }
      return { ok: false, value: previous?.value, from, ...whyUnanswered(thrown, form) };
    }
  };
}

function whyUnanswered(thrown: unknown, form: FormData): Pick<Reply<never>, 'error' | 'wayOut'> {
  if (unstable_isUnrecognizedActionError(thrown)) {
    const next = 'Reload the page, then send this again. What you entered is put back.';
    return {
      error: { code: 'conflict', message: 'deck was upgraded after this page was opened, so nothing was saved.', next },
      wayOut: 'reload',
    };
  }
  if (new Blob([...form.values()]).size > LIMITS.requestBodyBytes * 0.9) {
    const message = `This is too long to send: a form holds less than ${LIMITS.requestBodyBytes / 1024 / 1024} MiB.`;
    return { error: { code: 'limit', message, next: 'Shorten the text, and send it again.' } };
  }
  const [message, when] = navigator.onLine
    ? ['The server did not answer.', 'it is back']
    : ['You are offline.', 'you are back online'];
  return { error: { code: 'unavailable', message, next: `What you entered stays here. Send it again when ${when}.` } };
}
