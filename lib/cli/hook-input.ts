import * as z from 'zod';

const hookSchema = z.object({ session_id: z.string().optional(), reason: z.string().optional() });
// A host writes a hook's input as it starts it. Any other caller may leave stdin open for ever.
const WAIT_MS = 250;

/** What an agent's host passes to a hook on stdin; nothing when the command was started in another way. */
export async function readHookInput(): Promise<z.infer<typeof hookSchema>> {
  const { stdin } = process;
  if (stdin.isTTY) return {};
  let said = '';
  await new Promise<void>((resolve) => {
    // Only after a turn of the loop, so that input which is there is read on a busy machine too.
    const timer = setTimeout(() => setImmediate(resolve), WAIT_MS);
    stdin.setEncoding('utf8').on('data', (chunk) => {
      said += chunk;
    });
    stdin.once('end', () => {
      clearTimeout(timer);
      resolve();
    });
  });
  stdin.destroy();
  try {
    return hookSchema.parse(JSON.parse(said));
  } catch {
    return {};
  }
}
