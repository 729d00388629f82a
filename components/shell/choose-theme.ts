'use server';

import { cookies } from 'next/headers';
import { formAction } from '@/lib/server/form';
import { THEME_COOKIE, themeSchema } from './theme';

const YEAR_SECONDS = 365 * 24 * 60 * 60;

export const chooseTheme = formAction(
  async (form) => {
    const theme = themeSchema.parse(form.get('theme'));
    (await cookies()).set(THEME_COOKIE, theme, { maxAge: YEAR_SECONDS, sameSite: 'lax', httpOnly: true });
    return { ok: true, value: null };
  },
  { anyone: true },
);
