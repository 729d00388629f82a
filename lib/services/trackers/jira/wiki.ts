const BLOCK = /\{(code|noformat)(?::[^{}\n]*)?\}([\s\S]*?)\{\1\}/;

/** The wiki markup of Jira Data Center as Markdown: headings, lists, code, bold and links. The rest stays as typed. */
export function wikiToMarkdown(wiki: string): string {
  // Splitting gives prose, a block's name, its content, prose, and so on.
  const parts = wiki.replaceAll('\r\n', '\n').split(BLOCK);
  const markdown = parts.map((part, at) => {
    if (at % 3 === 0)
      return part
        .split('\n')
        .map(lineOf)
        .join('\n')
        .replace(/^\n|\n$/g, '');
    return at % 3 === 2 ? `\`\`\`\n${part.replace(/^\n|\n$/g, '')}\n\`\`\`` : '';
  });
  return markdown.filter(Boolean).join('\n').trim();
}

function lineOf(typed: string): string {
  const line = typed.replace(/\{(?:color|panel|quote)(?::[^{}]*)?\}/g, (tag) => {
    const title = /title=([^|}]+)/.exec(tag)?.[1];
    return title ? `h3. ${title} ` : '';
  });
  const [, level, heading = ''] = /^\s*h([1-6])\.\s*(.*)/.exec(line) ?? [];
  if (level) return `${'#'.repeat(Number(level))} ${inlineOf(heading.trim())}`;

  // There is no checkbox: people type "[ ]", or the icons for a tick "(/)" and a cross "(x)".
  const [, bullets, box, text = ''] = /^\s*(?:([*#]+|-)\s+)?(?:(\[[ xX]?\]|\([/x]\))\s+)?(.*)/.exec(line) ?? [];
  if (!bullets && !box) return inlineOf(line).replace(/^bq\. /, '> ');
  const tick = box && (/^\[x\]|\(\/\)/i.test(box) ? '[x] ' : '[ ] ');
  return `${'  '.repeat((bullets?.length ?? 1) - 1)}- ${tick ?? ''}${inlineOf(text)}`;
}

function inlineOf(text: string): string {
  return text
    .split(/\{\{([^{}]+)\}\}/)
    .map((part, at) =>
      at % 2 === 1
        ? `\`${part}\``
        : part
            .replace(/(?<![\w*\\])\*([^*\s](?:[^*]*[^*\s\\])?)\*(?![\w*])/g, '**$1**')
            .replace(/\[([^[\]|]+)\|(https?:[^[\]|]+)\]/g, '[$1]($2)')
            .replace(/\\([[\]{}*_|!-])/g, '$1'),
    )
    .join('');
}
