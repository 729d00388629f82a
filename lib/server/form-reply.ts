import type { Failure } from './problem';

/** The hidden field that says which form was sent, where several share an action. */
export const FORM_FIELD = '_form';

/** The hidden field that names the operation which a form is for. */
export const OPERATION_FIELD = '_operation';

/** With a field's name, the hidden field that holds its label, by which an error names it. */
export const LABEL_FIELD = '_label:';

/** What an action makes of a form. Unless it is `ok`, the form keeps all that is in it, as after a preview. */
export type Outcome<T> = { ok: true; value: T } | { ok: false; error?: Failure; value?: T; saved?: string[] };

export interface Reply<T> {
  ok: boolean;
  value?: T | undefined;
  error?: Failure | undefined;
  /** The fields that were stored although the form as a whole was not. */
  saved?: string[] | undefined;
  /** What has to happen before sending it again can help. */
  wayOut?: 'sign-in' | 'reload';
  /** The label of the form that was sent. */
  from?: string;
  /** Without a script the page is drawn anew, and its fields are filled from this. */
  typed?: [name: string, value: string][];
}

export type FormAction<T> = (previous: Reply<T> | null, form: FormData) => Promise<Reply<T>>;
