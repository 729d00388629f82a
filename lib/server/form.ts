import { headers } from 'next/headers';
import { redirect, unstable_rethrow } from 'next/navigation';
import { describeBadInput } from '@/lib/system/parse';
import { sessionActor } from './auth';
import { SIGN_IN } from './destination';
import { FORM_FIELD, type FormAction, LABEL_FIELD, type Outcome, type Reply } from './form-reply';
import { type Failure, failureOf } from './problem';
import { textOf } from './typed-input';

type Handler<T> = (form: FormData, previous: T | undefined) => Promise<Outcome<T>>;

const PASSWORDS = ['password', 'current'];

const SIGNED_OUT: Failure = {
  code: 'unauthenticated',
  message: 'You are signed out, so nothing was saved.',
  next: 'Sign in in a new tab, then send this again. What you entered stays here.',
};

const FAULT: Failure = {
  code: 'unavailable',
  message: 'The server met a fault of its own.',
  next: 'What you entered stays here. The output of "deck serve" has the details.',
};

/** A server action for `useForm`. Whatever goes wrong comes back as a reply, so that the form stays on the page. */
export function formAction<T>(handle: Handler<T>, { anyone = false } = {}): FormAction<T> {
  return async (previous, form) => {
    const request = await headers();
    const hasScript = request.has('next-action');
    const from = textField(form, FORM_FIELD);
    if (!anyone && !(await sessionActor(request))) {
      // The page cannot be drawn for nobody. A new entry in the history leaves the form to the Back button.
      if (!hasScript) redirect(`${SIGN_IN}?unsent=yes`);
      return { ok: false, error: SIGNED_OUT, wayOut: 'sign-in', value: previous?.value, from };
    }
    const reply: Reply<T> = await handle(form, previous?.value).catch((thrown: unknown) => {
      unstable_rethrow(thrown);
      const error = failureOf(thrown);
      if (!error) console.error(thrown);
      return { ok: false, error: error ?? FAULT, value: previous?.value };
    });
    const error = reply.error && inFormWords(reply.error, form);
    return { ...reply, error, from, ...(!reply.ok && !hasScript && { typed: toShowAgain(form, reply.saved) }) };
  };
}

function toShowAgain(form: FormData, saved: string[] = []): [string, string][] {
  return entriesOf(form).filter(([name]) => !PASSWORDS.includes(name) && !saved.includes(name));
}

export const textField = (form: FormData, name: string): string => textOf(form.get(name));

export const listField = (form: FormData, name: string): string[] => form.getAll(name).map(textOf);

/** Without the fields that React and `Form` add. */
export const entriesOf = (form: FormData): [string, string][] =>
  [...form].flatMap(([name, value]) => (/^[$_]/.test(name) ? [] : [[name, textOf(value)]]));

export const unlessBlank = (text: string | undefined): string | undefined => text?.trim() || undefined;

/** For an operation whose answer the form does not show. */
export const withoutValue = (outcome: { ok: true } | { ok: false; error: Failure }): Outcome<null> =>
  outcome.ok ? { ok: true, value: null } : outcome;

/** Flags whose field has another name. */
const FIELD_OF_FLAG: Record<string, string> = { 'gate-id': 'name' };

/** With its placeholder, as in `--paths GLOB` or `--values a,b`. A quoted command is matched whole, to be left alone. */
const FLAG = /"(?:deck|git) [^"]*"|(?<![\w-])--([a-z][a-z-]*)(?: (?:[A-Z][A-Z=]+\b|a,b))?/g;
const ASIDE = / \([^()"]*--[a-z][^()"]*\)/g;

/** An error as it reads beside a form: a field goes by its label, and so does a flag that stands for one. */
export function inFormWords(error: Failure, form: FormData): Failure {
  const labelOf = (key: string): string | undefined => {
    // A list is sent as one field for each item.
    const label = form.get(LABEL_FIELD + key) ?? form.get(LABEL_FIELD + key.replace(/s$/, ''));
    return label ? `“${label}”` : undefined;
  };
  const steps = error.next
    .replace(ASIDE, '')
    .split(/(?<=\.) (?=[A-Z"])/)
    .flatMap((sentence) => {
      let hasNoField = false;
      const worded = sentence.replace(FLAG, (match, flag?: string) => {
        const label = flag && labelOf(FIELD_OF_FLAG[flag] ?? flag.replaceAll('-', '_'));
        hasNoField ||= label === undefined && flag !== undefined;
        return label ?? match;
      });
      return hasNoField ? [] : worded;
    });
  const message = error.input ? describeBadInput(error.input, labelOf) : error.message;
  return { ...error, message, next: steps.join(' ') || 'Change the form, and send it again.' };
}
