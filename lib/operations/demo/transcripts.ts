import path from 'node:path';
import { GENERATED_KEY } from '@/lib/engine/cost/replies';
import { projectName } from '@/lib/engine/cost/transcripts';
import { taskWindowFile } from '@/lib/engine/workspace/task-window';
import { call } from '@/lib/operations/call';
import { createContext } from '@/lib/operations/context';
import { measureCost } from '@/lib/operations/cost/measure';
import { writeText } from '@/lib/system/files';
import type { Shop } from './shop';

/** How many replies each model gave. The first is the session's own, and the others are subagents. */
const REPLIES = {
  'SHOP-98': { 'claude-sonnet-5': 18 },
  'SHOP-99': { 'claude-sonnet-5': 52, 'claude-haiku-4-5': 24 },
  'SHOP-101': { 'claude-opus-5': 64, 'claude-sonnet-5': 41, 'claude-haiku-4-5': 37 },
  'SHOP-102': { 'claude-opus-5': 39, 'claude-haiku-4-5': 15 },
};

/** No agent worked on the shop, so its transcripts are made up, marked as such, and kept apart from the user's own. */
export async function generateCosts(shop: Shop): Promise<void> {
  const { env, actor, knowledge } = shop.context();
  const { root, stateDir } = knowledge.location;
  const home = path.join(stateDir, 'generated-transcripts');
  const project = path.join(home, 'projects', projectName(root));
  const now = new Date().toISOString();
  for (const [task, models] of Object.entries(REPLIES)) {
    const session = `generated-${task}`;
    for (const [index, [model, count]] of Object.entries(models).entries()) {
      const file = index === 0 ? `${session}.jsonl` : path.join(session, 'subagents', `agent-${index}.jsonl`);
      const lines = Array.from({ length: count }, (_, turn) => {
        const message = { id: `${session}-${index}-${turn}`, model, usage: usageAt(turn) };
        return `${JSON.stringify({ type: 'assistant', [GENERATED_KEY]: true, timestamp: now, message })}\n`;
      });
      await writeText(path.join(project, file), lines.join(''));
    }
    await writeText(taskWindowFile(stateDir, task), JSON.stringify({ started: now, ended: now, sessions: [session] }));
    await call(measureCost, createContext({ ...env, vars: { ...env.vars, CLAUDE_CONFIG_DIR: home } }, actor), { task });
  }
}

/** The context grows with each turn. */
const usageAt = (turn: number) => ({
  input_tokens: 3 + (turn % 9),
  output_tokens: 150 + ((turn * 397) % 900),
  cache_creation_input_tokens: 600 + ((turn * 811) % 2200),
  cache_read_input_tokens: 14_000 + turn * 1731,
});
