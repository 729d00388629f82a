// Gates need bash and process groups.
if (process.platform === 'win32') {
  console.error(
    'deck does not run on Windows itself.\nRun "wsl --install", then install deck and clone your repositories in WSL.',
  );
  process.exit(1);
}
