import type { ReactNode } from 'react';
import { buttonClass } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';

/** A plain link, so that nothing fetches it ahead of the click. */
export function SignOnButton({ name, next }: { name: string; next: string | undefined }): ReactNode {
  const href = `/sign-in/sso${next ? `?${new URLSearchParams({ next })}` : ''}`;
  return (
    <a href={href} className={buttonClass({ variant: 'primary' })}>
      <span className="truncate">Continue with {name}</span>
    </a>
  );
}

export function Or(): ReactNode {
  return (
    <p className="flex items-center gap-3 text-faint text-xs before:flex-1 before:border-line before:border-t after:flex-1 after:border-line after:border-t">
      or
    </p>
  );
}

const REASONS = [
  {
    codes: ['signup_disabled'],
    title: 'That account is not invited',
    next: 'Ask an admin to invite the email address that it has at the provider.',
  },
  {
    codes: ['account_not_linked', 'email_not_verified', 'email_not_found'],
    title: 'The provider has not verified your email address',
    next: 'Verify it there, or ask an admin for a link to choose a password. With Microsoft Entra ID, an admin has to add the claims email and xms_edov to the ID token.',
  },
  {
    codes: ['state_mismatch', 'state_not_found', 'state_invalid'],
    title: 'This sign-on took too long, or began in another browser',
    next: 'Start it again.',
  },
  { codes: ['access_denied'], title: 'The provider did not let you in', next: 'Try again, or ask whoever runs it.' },
  {
    codes: ['provider_unavailable'],
    title: 'The provider cannot be reached',
    next: "Try again later. The server's log has the reason.",
  },
];

const OTHER = { title: 'Single sign-on failed', next: "Ask an admin to check deck's client id and secret." };

/** Only deck's own words: anybody can put text in a URL. */
export function SignOnFailure({ code }: { code: string }): ReactNode {
  const { title, next } = REASONS.find(({ codes }) => codes.includes(code)) ?? OTHER;
  return (
    <Notice tone="bad" title={title}>
      {next}
    </Notice>
  );
}
