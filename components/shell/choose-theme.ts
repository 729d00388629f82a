'use server';

import { cookies } from 'next/headers';
import { THEME_COOKIE, themeSchema } from './theme';

const YEAR_SECONDS = 365 * 24 * 60 * 60;

export async function chooseTheme(form: FormData): Promise<void> {
  const theme = themeSchema.parse(form.get('theme'));
  (await cookies()).set(THEME_COOKIE, theme, { maxAge: YEAR_SECONDS, sameSite: 'lax', httpOnly: true });
}
