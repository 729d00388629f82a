import { FORM_FIELD } from '@/lib/server/form-reply';

export type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** Never stored in the browser. The one URL that a form asks for, a channel's, is a secret. */
const SECRET_TYPES = ['password', 'url'];

/** The controls that hold something unsent, each with the label of its form. It outlives them, so that their text can. */
export const edits = new Map<Control, string>();

export function labelOf(form: HTMLFormElement | null): string | undefined {
  return form?.querySelector<HTMLInputElement>(`input[name="${FORM_FIELD}"]`)?.value;
}

export function noteEdit(target: EventTarget | null): void {
  const isControl =
    target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement || target instanceof HTMLSelectElement;
  const label = isControl && target.name && !SECRET_TYPES.includes(target.type) && labelOf(target.form);
  if (label) edits.set(target, label);
}

/** After the server has stored a form, or only these of its fields. */
export function forgetEdits(form: string, names?: readonly string[]): void {
  for (const [control, label] of edits) {
    if (label === form && (names?.includes(control.name) ?? true)) edits.delete(control);
  }
}
