/** Starts the built `deck serve` on a free port of a sandbox. Options are those of `Sandbox.start`. */
export async function startServer(box, { args = ['serve', '--port', '0'], ...where } = {}) {
  const { child, output, done } = box.start(args, where);
  const link = await new Promise<string>((resolve, reject) => {
    child.stdout.on('data', () => {
      const [found] = output.stdout.match(/http\S+token=\S+(?=\n)/) ?? [];
      if (found) resolve(found);
    });
    // A team server with a public address keeps the link out of its output.
    child.stderr.on('data', (text) => {
      if (text.includes('For a link that signs you in'))
        box.json('sign-in', where).then(({ url }) => resolve(url), reject);
    });
    done.then(({ stderr }) => reject(new Error(`deck serve ended: ${stderr}`)));
  });
  let isUnused = true;
  const newLink = async () => (await box.json('sign-in', where)).url;
  return {
    url: new URL(link).origin,
    /** The link that it printed. It works once. */
    link,
    output,
    newLink,
    /** The printed link the first time, which spares a command, and then a new one. */
    async nextLink() {
      if (!isUnused) return newLink();
      isUnused = false;
      return link;
    },
    /** A token that acts under the name of its role. */
    async token(role = 'viewer') {
      if (role === 'ci') return (await box.json('token create --name ci --role ci', where)).token;
      await box.deck(
        `people add ${role} --email ${role}@example.com --role ${role === 'agent' ? 'member' : role}`,
        where,
      );
      return (await box.json(`token create --name ${role} --role ${role} --for ${role}`, where)).token;
    },
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return done;
    },
  };
}
