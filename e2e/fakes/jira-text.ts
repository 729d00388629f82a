// A test's Markdown as Jira would hold it. Knows headings, bullets, checkboxes and plain lines.

const LINE = /^(?:(?<hashes>#+) |(?<bullet>[-*]) (?:\[(?<box>[ x])\] )?)?(?<text>.*)$/;
const linesOf = (markdown) => markdown.split(/\r?\n/).map((line) => LINE.exec(line).groups);

export function wikiOf(markdown) {
  const startOf = ({ hashes, bullet, box }) =>
    hashes ? `h${hashes.length}. ` : `${bullet ? '* ' : ''}${box ? `[${box}] ` : ''}`;
  return linesOf(markdown)
    .map((line) => `${startOf(line)}${line.text.replace(/`([^`]+)`/g, '{{$1}}')}`)
    .join('\r\n');
}

export function adfOf(markdown) {
  const blocks = [];
  const addItem = (type, item) => {
    if (blocks.at(-1)?.type !== type) blocks.push({ type, content: [] });
    blocks.at(-1).content.push(item);
  };
  for (const { hashes, bullet, box, text } of linesOf(markdown).filter((line) => line.text)) {
    const content = text
      .split('`')
      .map((part, at) => ({ type: 'text', text: part, ...(at % 2 === 1 && { marks: [{ type: 'code' }] }) }))
      .filter((node) => node.text);
    if (hashes) blocks.push({ type: 'heading', attrs: { level: hashes.length }, content });
    else if (box) addItem('taskList', { type: 'taskItem', attrs: { state: box === 'x' ? 'DONE' : 'TODO' }, content });
    else if (bullet) addItem('bulletList', { type: 'listItem', content: [{ type: 'paragraph', content }] });
    else blocks.push({ type: 'paragraph', content });
  }
  return { type: 'doc', version: 1, content: blocks };
}
