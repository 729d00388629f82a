import path from 'node:path';

/** A reply's line, at an hour of one day. */
export const reply = (id, usage, { model = 'claude-opus-5', hour = 10, ...rest } = {}) =>
  JSON.stringify({
    type: 'assistant',
    timestamp: at(hour),
    message: { id, model, content: [{ type: 'text', text: 'PRIVATE WORDS' }], usage },
    ...rest,
  });

export const at = (hour) => `2026-03-02T${String(hour).padStart(2, '0')}:00:00.000Z`;

/** Writes a transcript into the sandbox's home, and returns its path. */
export function transcript(box, session, lines, folder = box.root) {
  box.vars.CLAUDE_CONFIG_DIR = path.join(box.home, 'claude');
  const project = folder.replace(/[^a-zA-Z0-9]/g, '-');
  const file = path.join(box.vars.CLAUDE_CONFIG_DIR, 'projects', project, `${session}.jsonl`);
  box.write({ [file]: `${lines.join('\n')}\n` });
  return file;
}
