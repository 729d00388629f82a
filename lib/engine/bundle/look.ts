import { readUnits, type UnitContent } from '@/lib/engine/checkout/fingerprints';
import type { Report, Sighting } from '@/lib/engine/checkout/report';
import type { Sites } from '@/lib/engine/checkout/sites';
import { Survey } from '@/lib/engine/checkout/survey';
import type { Knowledge } from '@/lib/engine/knowledge';
import type { Toggles } from '@/lib/engine/toggles/resolve';
import { readTaskWindow } from '@/lib/engine/workspace/task-window';
import { unique } from '@/lib/system/words';
import { deliveryTrailer } from './change';
import type { TaskRecords } from './facts';
import { reachOfTask, type TaskReach } from './reach';

/** A look at the checkouts on this machine, for one task. It reads the content of a unit once, and only when it matters. */
export class Look {
  readonly units = new Map<string, UnitContent>();

  private constructor(
    private readonly knowledge: Knowledge,
    private readonly sites: Sites,
    private readonly records: TaskRecords,
    private readonly survey: Survey,
  ) {}

  /** Finds the task's commits, then reads all that its results are or would be about. A `since` holds until another is given; before that, the first mount stands in. */
  static async take(
    knowledge: Knowledge,
    sites: Sites,
    toggles: Toggles,
    records: TaskRecords,
    since?: string,
  ): Promise<Look> {
    const { task, reports, runs } = records;
    const earlier = [...reports.values()]
      .sort((a, b) => b.at.localeCompare(a.at))
      .find((report) => report.since)?.since;
    const request = {
      task,
      since: since ?? earlier ?? firstMount(knowledge, task),
      trailer: deliveryTrailer(toggles),
      stored: reports,
    };
    const look = new Look(knowledge, sites, records, await Survey.take(knowledge, sites, request));
    await look.include([
      ...knowledge.graph.reach(look.survey.found),
      ...reports.keys(),
      ...runs.flatMap((run) => run.covered_repos),
    ]);
    await look.include(look.reach(false).reached);
    return look;
  }

  /** Reads the given units and all that impact them. */
  async include(names: readonly string[]): Promise<void> {
    const { graph } = this.knowledge;
    const unread = graph
      .upstream(unique(names).filter((name) => graph.has(name)))
      .filter((name) => !this.units.has(name));
    for (const [name, content] of await readUnits(this.knowledge, this.sites, unread)) this.units.set(name, content);
  }

  /** `verified` are the units that gates run on. */
  sightings(verified: readonly string[] = []): Sighting[] {
    const isVerified = new Set(verified);
    return this.survey
      .sightings(this.units)
      .map((sighting) => ({ ...sighting, verifying: isVerified.has(sighting.report.repo) }));
  }

  /** The task's reports with this look taken in. */
  reports(verifying: boolean): Map<string, Report> {
    return this.survey.combine(this.sightings(verifying ? [...this.units.keys()] : []));
  }

  reach(verifying: boolean): TaskReach {
    return reachOfTask(this.knowledge.graph, { ...this.records, reports: this.reports(verifying) });
  }
}

function firstMount({ location }: Knowledge, task: string): string | null {
  const started = readTaskWindow(location.stateDir, task)?.started;
  return started ? new Date(started).toISOString() : null;
}
