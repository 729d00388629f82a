import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isSecretValue } from './secrets';

/** From the first character of a secret to the one after its last. */
export type Range = [start: number, end: number];

type Details = Record<string, unknown>;

/** As much of secretlint's interface as its rules use. Its own runner is asynchronous, and keeps a record of each call. */
interface Rule {
  meta: { id: string };
  create(
    context: {
      createTranslator(): (id: string, details?: Details) => Details;
      report(finding: { message: Details; range: Range }): void;
    },
    options: object,
  ): { file(source: { content: string; ext: string }): void };
}

/** The one that is left out lets a comment in the text switch the scan off. */
const SCANNERS = (rules as unknown as Rule[]).filter(({ meta }) => !meta.id.endsWith('filter-comments'));

export const PRIVATE_KEY_START = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/;

/** What secretlint leaves to other tools, or finds only once it is whole. In each pattern the secret is the last group. */
const SHAPES = {
  'a private key': new RegExp(`${PRIVATE_KEY_START.source}\\s*([\\w\\\\](?:[\\w\\s+/=:,\\\\]|-(?!-)){0,16384})`, 'dg'),
  'a password in an address': /:\/\/[^\s/:@]{0,100}:(?![$<{*]|\d+[?#])([^ \t\r\n/]{6,200})@/dg,
  'an access key':
    /\b((?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|GOCSPX-[\w-]{28}|(?<=AccountKey=)[A-Za-z0-9+/]{86}==)/dg,
  'a token':
    /\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|whsec_|sk-(?=[\w-]{0,60}[^\W_]{16}))(?=[\w-]{0,40}\d)[\w-]{24,}|deck_[\w-]{43}(?![\w-])|[sr]k_live_\w{8,})/dg,
  'the address of a webhook': /\/\/(?:hooks\.slack\.com\/\w+|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{8,})/dg,
};

/** Secret in a log, but as likely a placeholder in source code. */
const IN_OUTPUT = [
  /:\/\/[^\s/:@]{0,100}:(?![$<{*]|\d+[?#])([^ \t\r\n/]{1,200})@/dg,
  /[?&;](?:(?:access|auth|private|api)[_-]?)?(?:token|key|password|secret|sig|signature)=([\w%.~+/=-]{8,})/dgi,
  /\bauthorization["']?[:=][ \t]*["']?(?:bearer|basic|token) +([\w.~+/=-]{8,})/dgi,
  /\b(eyJ[\w-]{8,1000}\.eyJ[\w-]{8,4000}\.[\w-]{8,})/dg,
  /\bcookie["']?:[ \t]*["']?[\w.-]{1,100}=([^ \t\r\n"'][^\r\n"']{7,4000})/dgi,
];

/** As `env`, `set -x` or a dump of the environment prints a variable. A plain word before a colon is a test's `PASS:`. */
const VARIABLE =
  /\b([A-Z][A-Z0-9_]{1,80})(=|(?<=_[A-Z0-9]+)["']?:)[ \t]*(?![$<{*])(?:(["'])(?![$<{*])((?:(?!\3)[^\r\n]){1,4000})|([^ \t\r\n"']{6,}))/dg;
/** A setting, a header, a key in JSON, or a user's password as curl takes it. */
const SETTING =
  /(passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private)[_-]?key| (?:-u|--user) ["']?[\w.@-]{1,100})(=|["']?[ \t]*(?::|=>?)[ \t]*)["']?(?![$<{*])([^ \t\r\n"'&,;]{6,})/dgi;

/** Messages and assertions also put words after "token:", but seldom one with a digit in it. */
const looksRandom = (value: string): boolean => value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value);

function isSecretVariable([, name = '', sign, quote, quoted, bare = '']: RegExpMatchArray): boolean {
  return isSecretValue(name, quoted ?? bare) && (sign === '=' || quote !== undefined || looksRandom(bare));
}

const isSecretSetting = ([, name = '', sign, value = '']: RegExpMatchArray): boolean =>
  looksRandom(value) || (sign === '=' && /^pass/i.test(name) && isSecretValue(name, value));

// biome-ignore lint/suspicious/noControlCharactersInRegex: it is about the codes that colour a terminal
const COLOUR = /\x1b\[[\d;]*m/g;

/** Where a text has a token, a key or a password of a known shape. The ranges may overlap. */
function credentialRanges(text: string): Range[] {
  return [
    ...rangesOf(Object.values(SHAPES), text),
    ...secretlintRanges(text).filter((range) => !isAddress(text, range)),
  ];
}

/** Such as `API_KEY = "…"` in any language, and a line of a `.netrc`. */
const LITERALS = [
  /(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_-]?key)["']?[ \t]*(?::?=>?|:)[ \t]*["'`]([\w+/=!@#%^&*.-]{12,200})["'`]/dgi,
  /\blogin[ \t]+\S{1,100}\s+password[ \t]+(\S{8,200})/dg,
];

/** Words and names seldom change so often between digits, small letters and capitals. */
const isRandom = (value: string): boolean =>
  looksRandom(value) &&
  (value.match(/\d+|[a-z]+|[A-Z]+/g) ?? []).length > value.length * 0.4 &&
  !/[a-z]{7}/.test(value);

const literalRanges = (text: string): Range[] =>
  rangesOf(LITERALS, text).filter((range) => isRandom(text.slice(...range)));
export const sourceRanges = (text: string): Range[] => [...credentialRanges(text), ...literalRanges(text)];

/** The first of them, in words, and where it starts. */
export function firstCredential(text: string): { what: string; at: number } | null {
  const own = Object.entries(SHAPES).map(([what, shape]) => ({ what, at: text.search(shape) }));
  return (
    [...own, ...secretlintRanges(text).map(([at]) => ({ what: 'a credential', at }))].find(({ at }) => at >= 0) ?? null
  );
}

export interface Credential {
  what: string;
  start: number;
  end: number;
}

const PLACEHOLDER = /pass|secret|changeme|example|dummy|fake|test|your|x{4}|\.{3}|%[sv]|[$<{*]/i;
const LOCAL_HOST =
  /^@(?:localhost|127\.|0\.0\.0\.0|\[::1\]|(?:[\w-]+\.)*(?:example(?:\.\w+)?|test|invalid)(?![\w.-]))/i;

/** A log masks any password in an address. In source, most are those of a sample or of a database for tests. */
function isSamplePassword(text: string, { start, end }: Credential): boolean {
  const [password, host] = [text.slice(start, end), text.slice(end, end + 200)];
  return LOCAL_HOST.test(host) || PLACEHOLDER.test(password) || !(looksRandom(password) || /^@[\w-]+\.\w/.test(host));
}

/** The credentials that look real, in order. `byName` says which values count for their names alone. */
export function credentialsIn(text: string, { byName }: { byName: 'all' | 'random' | 'none' }): Credential[] {
  const as = (what: string, ranges: readonly Range[]): Credential[] =>
    ranges.map(([start, end]) => ({ what, start, end }));
  const isReal = ({ start, end }: Credential): boolean =>
    looksRandom(text.slice(start, end)) && !PLACEHOLDER.test(text.slice(start, end));
  const found = [
    ...Object.entries(SHAPES)
      .flatMap(([what, shape]) => as(what, rangesOf([shape], text)))
      .filter((each) => text[each.end] !== '@' || !isSamplePassword(text, each)),
    ...as('a credential', secretlintRanges(text)).filter(({ start, end }) => !isAddress(text, [start, end])),
    ...as('a secret value', byName === 'all' ? namedRanges(text) : []).filter(isReal),
    ...as('a secret value', byName === 'none' ? [] : literalRanges(text)).filter(isReal),
  ].filter(({ what, start, end }) => (what === 'a private key' ? KEY_MATERIAL : VARIED).test(text.slice(start, end)));
  // The first to name a secret says best what it is.
  const taken = new Uint8Array(found.length > 0 ? text.length : 0);
  return found
    .filter(({ start, end }) => !taken.subarray(start, end).includes(1) && taken.fill(1, start, end))
    .sort((a, b) => a.start - b.start);
}

/** Code that parses a key has its first line too, and a sample token is often one letter over and over. */
const KEY_MATERIAL = /[A-Za-z0-9+/]{40}/;
const VARIED = /^(?![\s\S]*(\w)\1{11})/;

/** The credentials, and what a program's output marks as secret by a name. */
export function secretRanges(output: string): Range[] {
  // A colour code ends in a letter, which would join the word after it.
  const text = output.replace(COLOUR, (code) => ' '.repeat(code.length));
  return [...credentialRanges(text), ...literalRanges(text), ...rangesOf(IN_OUTPUT, text), ...namedRanges(text)];
}

const namedRanges = (text: string): Range[] =>
  [
    ...[...text.matchAll(VARIABLE)].filter(isSecretVariable),
    ...[...text.matchAll(SETTING)].filter(isSecretSetting),
  ].map(lastGroup);

const rangesOf = (patterns: readonly RegExp[], text: string): Range[] =>
  patterns.flatMap((pattern) => [...text.matchAll(pattern)].map(lastGroup));

const lastGroup = ({ indices }: RegExpMatchArray): Range => indices?.findLast(Boolean) ?? [0, 0];

/** secretlint reports a whole address, of which only the password has to go. */
const isAddress = (text: string, range: Range): boolean => /^[\w+:]+:\/\/[^/]*@/.test(text.slice(...range));

function secretlintRanges(content: string): Range[] {
  const ranges: Range[] = [];
  const context: Parameters<Rule['create']>[0] = {
    createTranslator: () => (_id, details) => details ?? {},
    // Some rules give the secret's length from the start of the name before it, so its text is looked for.
    report({ message, range: [start, end] }) {
      const secret = Object.values(message).find((each) => typeof each === 'string' && each.length === end - start);
      const at = typeof secret === 'string' ? Math.max(start, content.indexOf(secret, start)) : start;
      ranges.push([at, at + end - start]);
    },
  };
  for (const rule of SCANNERS) rule.create(context, {}).file({ content, ext: '' });
  return ranges;
}
