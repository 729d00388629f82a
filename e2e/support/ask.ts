/** A question fit for a round. */
export const question = (text, more = {}) => ({
  question: text,
  decision: 'Storage',
  options: [
    { value: 'keep', description: 'Rows stay.' },
    { value: 'delete', description: 'Rows go.' },
  ],
  recommendation: 'delete',
  ...more,
});

export const round = (questions, more = {}) => ({ task: 'T-1', theme: 'Refunds', questions, ...more });
