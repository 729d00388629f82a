import type { ReactNode } from 'react';
import { Checkbox, Named } from '@/components/ui/fields';
import { TOPIC_WORDS } from '@/lib/engine/notifications/words';

/** Without `chosen`, all are ticked. */
export function TopicChoice({ chosen }: { chosen?: readonly string[] | undefined }): ReactNode {
  return (
    <fieldset>
      <legend className="mb-1 font-medium">Tell it of</legend>
      <Named name="topics" label="Tell it of" />
      <div className="flex flex-wrap gap-x-5 gap-y-1.5">
        {Object.entries(TOPIC_WORDS).map(([topic, label]) => (
          <Checkbox
            key={topic}
            name="topics"
            value={topic}
            label={label}
            defaultChecked={chosen?.includes(topic) ?? true}
          />
        ))}
      </div>
    </fieldset>
  );
}
