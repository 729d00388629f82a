import { call } from '@/lib/operations/call';
import { askQuestion, recordFact } from '@/lib/operations/consultations/new';
import { decideConsultation, delegateConsultation, resolveConsultation } from '@/lib/operations/consultations/reply';
import { askRound } from '@/lib/operations/consultations/stages';
import type { Shop } from './shop';

/** One of each kind that the inbox shows. Only SHOP-106, which nobody has started, gets a blocking one. */
export async function askQuestions(shop: Shop): Promise<void> {
  const asAgent = (): ReturnType<Shop['context']> => ({
    ...shop.context(),
    actor: { name: 'demo-agent', role: 'agent' },
  });

  const note = await call(askQuestion, asAgent(), {
    task: 'SHOP-101',
    question: 'May a gift note appear in logs?',
    decision: 'Gift notes in logs',
    affects: ['security'],
    options: [
      { value: 'never', description: 'A note is private, so support cannot search for one.' },
      { value: 'shortened', description: 'Its first words are logged, and may hold a name.' },
    ],
    recommendation: 'never',
  });
  await call(resolveConsultation, shop.context(), {
    id: note.id,
    text: 'Never. People write names and addresses in them.',
  });

  const pause = await call(askQuestion, asAgent(), {
    task: 'SHOP-102',
    question: 'Should a retry wait before it asks the gateway again?',
    decision: 'Pause between retries',
    options: ['at once', 'after a pause'],
    recommendation: 'at once',
  });
  await call(delegateConsultation, shop.context(), { id: pause.id });
  await call(decideConsultation, asAgent(), {
    id: pause.id,
    text: 'At once, because the shopper is waiting at the checkout.',
  });

  await call(recordFact, asAgent(), {
    task: 'SHOP-106',
    text: 'The storefront prints the receipt.',
    source: 'storefront/index.mjs',
  });
  await call(askRound, asAgent(), {
    task: 'SHOP-106',
    theme: 'What a gift receipt hides',
    questions: [
      {
        question: 'Does every order with a note count as a gift?',
        decision: 'What is a gift',
        context: 'An order has no **gift** flag today. The only sign is its note.',
        affects: ['scope'],
        options: [
          {
            value: 'any note',
            description: 'No change to the schema. A note such as "ring twice" hides the prices too.',
          },
          { value: 'a new flag', description: 'The shopper chooses. It changes the schema, and all that reads it.' },
        ],
        recommendation: 'any note',
        why: 'It keeps the task inside the storefront.',
      },
      {
        question: 'Does the buyer still get a receipt with prices?',
        decision: "Buyer's copy",
        affects: ['acceptance'],
        options: [
          { value: 'yes', description: 'Two receipts are made for one order.' },
          { value: 'no', description: 'The buyer has no proof of what was paid.' },
        ],
        recommendation: 'yes',
      },
    ],
  });
}
