import type { TrackerConfig } from '@/lib/engine/board/tracker-config';
import type { Environment } from '@/lib/system/environment';
import type { Tracker } from './tracker';

export declare function openTracker(config: TrackerConfig, env: Environment): Promise<Tracker>;
