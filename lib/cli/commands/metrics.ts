import type { Command } from 'commander';
import { collectNames, example, subcommandDefiner } from '@/lib/cli/define';
import type { Terminal } from '@/lib/cli/terminal';
import { exportMetrics, listMetrics } from '@/lib/operations/metrics/list';
import { showMetric } from '@/lib/operations/metrics/show';
import { renderMetrics, renderSeries } from '@/lib/text/metrics';

export function register(program: Command, terminal: Terminal): void {
  const metrics = program
    .command('metrics')
    .description('see which way the numbers that gates measure are going')
    .addHelpText('after', example('deck metrics list'));

  const define = subcommandDefiner(metrics);
  define('list', 'show each series with its trend, slides first', 'list').action(
    terminal.run(listMetrics, renderMetrics, {
      warnings: ({ problems }) => problems,
      failsIf: ({ refusal }) => refusal !== null,
    }),
  );

  metrics
    .command('show')
    .description("show a metric's latest samples, and the trend of them all")
    .argument('<id>', 'the metric, as GATE.MEASURE')
    .option('--repo <name>', 'only this repository')
    .option('--limit <n>', 'how many samples of each series (default: 20)')
    .option('--json', 'print JSON')
    .addHelpText('after', example('deck metrics show unit.coverage --repo orders'))
    .action(terminal.run(showMetric, renderSeries));

  metrics
    .command('export')
    .description('print the whole history as CSV')
    .argument('[id]', 'only this metric')
    .option('--repo <names>', 'only these repositories', collectNames)
    .option('--search <text>', 'only series whose key, title or repository holds this text')
    .addHelpText('after', example('deck metrics export unit.coverage > coverage.csv'))
    .action(async (id: string | undefined, { repo, search }: { repo?: string[]; search?: string }) => {
      terminal.print((await terminal.call(exportMetrics, { id, repo, q: search })).csv.trimEnd());
    });
}
