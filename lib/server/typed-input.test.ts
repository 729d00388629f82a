import { expect, test } from 'vitest';
import * as z from 'zod';
import { typedForm } from './typed-input';

const input = z.object({
  title: z.string().min(1),
  note: z.string().min(1).optional(),
  login: z.string().optional(),
  reason: z.string().nullable(),
  days: z.number().default(7),
  output: z.boolean().default(false),
  repos: z.array(z.string()).default([]),
});

function read(query) {
  const form = new FormData();
  for (const [name, value] of new URLSearchParams(query)) form.append(name, value);
  return typedForm(form, input);
}

test('a form gives each field the type that the operation takes', () => {
  expect(read('title=a%0D%0Ab&reason=x&days=3&output=on&repos=a,b&repos=c&_form=New')).toEqual({
    title: 'a\nb',
    reason: 'x',
    days: 3,
    output: true,
    repos: ['a,b', 'c'],
  });
});

test('a blank field is left out only where it is optional and may not be blank', () => {
  expect(read('title=&note=&login=&days=')).toEqual({ title: '', login: '', reason: null });
});
