import type { Failure } from '@/lib/server/page';

/** A field as it was typed. Browsers send line ends as CRLF. */
export const typed = (form: FormData, name: string): string => String(form.get(name) ?? '').replaceAll('\r\n', '\n');

export const unlessBlank = (text: string | undefined): string | undefined => text?.trim() || undefined;

/** A next step that names a flag of the CLI is of no use beside a form. */
export const forForm = (error: Failure): Failure =>
  /(^|\s)--[a-z]/.test(error.next) ? { ...error, next: 'Change the form, and send it again.' } : error;
