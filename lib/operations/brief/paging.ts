import { LIMITS } from '@/lib/system/limits';

/** How much of a text fits in `room` characters: whole lines, or a part of a line that no page could hold. */
export function fittingLength(text: string, room: number): number {
  if (text.length <= room) return text.length;
  if (room <= 0) return 0;
  const lines = text.lastIndexOf('\n', room - 1) + 1;
  if (lines > 0 || room < LIMITS.agentPageLength / 2) return lines;
  // A character may take two places.
  return (text.codePointAt(room - 1) ?? 0) > 0xffff ? room - 1 : room;
}
