/** How far a waiver goes, and how far the acceptance of an edit of the policy does. */
export const WAIVER_WORDS = {
  waived: "The waiver ends for good when the task's own difference or the gate changes.",
  accepted: 'The acceptance covers this edit for all tasks, and no other edit.',
} as const;
