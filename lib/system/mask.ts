import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { isSecretValue, MASK } from './secrets';

/** Hides the given secrets, and whatever is shaped like one. For what a program printed, and for what leaves the team. */
export function maskOutput(text: string, secrets: readonly string[] = []): string {
  return masked(text, rangesIn(text, secrets), 0, text.length);
}

/** For source code, where a name such as `password` says little. */
export function maskCredentials(text: string, secrets: readonly string[]): string {
  return masked(text, rangesIn(text, secrets, sourceRanges(text)), 0, text.length);
}

/** In these, a name such as `password` does say that its value is secret. */
const SETTINGS_FILE =
  /(^|\/)(\.env[^/]*|\.\w+rc|\.?credentials|\.?secrets?)$|\.(env|ini|cfg|conf|properties|toml|ya?ml|json|tfvars)$/i;

/** The whole text of a file, since a part may lack the line that marks a key as one. Each line keeps its number. */
export function maskFile(file: string, text: string, secrets: readonly string[]): string {
  const ranges = rangesIn(text, secrets, SETTINGS_FILE.test(file) ? secretRanges(text) : sourceRanges(text));
  const byLine = ranges.flatMap(([start, end]) =>
    [...text.slice(start, end).matchAll(/[^\r\n]+/g)].map(
      ({ index, 0: line }): Range => [start + index, start + index + line.length],
    ),
  );
  return masked(text, byLine, 0, text.length);
}

function rangesIn(text: string, secrets: readonly string[], ranges = secretRanges(text)): Range[] {
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
      const end = at + secret.length;
      // Masking some digits of a longer number would leave another number, which a measure would read.
      if (/\D/.test(secret) || !/\d/.test(text.charAt(at - 1) + text.charAt(end))) ranges.push([at, end]);
    }
  }
  const joined: Range[] = [];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

/** One part of the text. A range that began before it has had its mask. */
function masked(text: string, ranges: readonly Range[], from: number, to: number): string {
  let [result, at] = ['', from];
  for (const [start, end] of ranges) {
    if (end <= at || start >= to) continue;
    if (start >= from) result += text.slice(at, start) + MASK;
    at = end;
  }
  return result + text.slice(at, Math.max(at, to));
}

/** The most of one word that waits for its end, and of one line that is looked at again with the next chunk. */
const LONGEST_WORD = 4096;
const LONGEST_KEY = 16_384;

/** Masks a stream of bytes, also where a secret is cut by the end of a chunk. */
export class StreamMask {
  // Latin-1 maps each byte to one character, so bytes that are no text pass through unchanged.
  private readonly secrets: string[];
  private readonly longest: number;
  /** What has been given out, as far back as it tells what follows; then what still waits. */
  private text = '';
  private given = 0;

  constructor(secrets: readonly string[]) {
    this.secrets = secrets.map((secret) => Buffer.from(secret).toString('latin1'));
    this.longest = this.secrets.reduce((most, { length }) => Math.max(most, length), 0);
  }

  push(chunk: Buffer): Buffer {
    this.text += chunk.toString('latin1');
    return this.giveUpTo(this.safeLength());
  }

  flush(): Buffer {
    return this.giveUpTo(this.text.length);
  }

  private giveUpTo(cut: number): Buffer {
    const { text, given, secrets } = this;
    if (cut <= given) return Buffer.alloc(0);
    const result = masked(text, rangesIn(text, secrets), given, cut);
    const start = this.contextStart(cut);
    [this.text, this.given] = [text.slice(start), cut - start];
    return Buffer.from(result, 'latin1');
  }

  /** Only the last word waits, or the start of a known secret, so a live log does not lag. A row of dots is no word. */
  private safeLength(): number {
    const { text } = this;
    const end = text.slice(-LONGEST_WORD);
    const word = end.slice(Math.max(...[' ', '\t', '\r', '\n'].map((space) => end.lastIndexOf(space))) + 1);
    let cut = text.length - (/[\w-]/.test(word) ? word.length : 0);
    for (let at = text.length - 1; at >= 0 && at > text.length - this.longest; at--) {
      const isBegun = (secret: string): boolean =>
        secret[0] === text[at] && at + secret.length > text.length && secret.startsWith(text.slice(at));
      if (this.secrets.some(isBegun)) cut = Math.min(cut, at);
    }
    return cut;
  }

  /** A name earlier in the line, or the first line of a key, says that what comes next is secret. */
  private contextStart(cut: number): number {
    const { text, longest } = this;
    const line = Math.max(text.lastIndexOf('\n', cut - 1) + 1, cut - LONGEST_WORD);
    const begin = text.lastIndexOf('-----BEGIN ', cut);
    const isInKey = begin >= Math.max(0, cut - LONGEST_KEY) && text.slice(begin, cut).search(PRIVATE_KEY_START) === 0;
    return Math.max(
      0,
      Math.min(line, cut - longest - 1, isInKey && !text.slice(begin, cut).includes('-----END') ? begin : cut),
    );
  }
}

/** From the first character of a secret to the one after its last. */
type Range = [start: number, end: number];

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

const PRIVATE_KEY_START = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/;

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
const sourceRanges = (text: string): Range[] => [...credentialRanges(text), ...literalRanges(text)];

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
function secretRanges(output: string): Range[] {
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
