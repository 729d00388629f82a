import type { Command } from 'commander';
import { collectNames, example } from '@/lib/cli/define';
import type { JsonFlag, Terminal } from '@/lib/cli/terminal';
import { renderMetrics, renderSeries } from '@/lib/text/metrics';

export function register(program: Command, terminal: Terminal): void {
  const metrics = program
    .command('metrics')
    .description('see which way the numbers that gates measure are going')
    .addHelpText('after', example('deck metrics list'));

  metrics
    .command('list')
    .description('show each series with its trend, slides first')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck metrics list'))
    .action(async (flags: JsonFlag) => {
      const { listMetrics } = await import('@/lib/operations/metrics/list');
      const listed = await terminal.call(listMetrics, {});
      terminal.report(flags, listed, renderMetrics);
      terminal.warn(listed.problems);
      terminal.failIf(listed.refusal !== null);
    });

  metrics
    .command('show')
    .description("show a metric's latest samples, and the trend of them all")
    .argument('<id>', 'the metric, as GATE.MEASURE')
    .option('--repo <name>', 'only this repository')
    .option('--limit <n>', 'how many samples of each series (default: 20)')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck metrics show unit.coverage --repo orders'))
    .action(async (id: string, flags: JsonFlag & { repo?: string; limit?: string }) => {
      const { showMetric } = await import('@/lib/operations/metrics/show');
      terminal.report(flags, await terminal.call(showMetric, { id, ...flags }), renderSeries);
    });

  metrics
    .command('export')
    .description('print the whole history as CSV')
    .argument('[id]', 'only this metric')
    .option('--repo <names>', 'only these repositories', collectNames)
    .option('--search <text>', 'only series whose key, title or repository holds this text')
    .addHelpText('after', example('deck metrics export unit.coverage > coverage.csv'))
    .action(async (id: string | undefined, { repo, search }: { repo?: string[]; search?: string }) => {
      const { exportMetrics } = await import('@/lib/operations/metrics/list');
      terminal.print((await terminal.call(exportMetrics, { id, repo, q: search })).csv.trimEnd());
    });
}
