import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { inputOf, VariableOption } from './input';
import { createProgram } from './program';
import { Terminal } from './terminal';

const operation = {
  name: 'shop.order',
  input: z.object({ id: z.string(), items: z.array(z.string()), dry_run: z.boolean(), record: z.boolean() }),
};

function parsed(...args) {
  return new Command('order')
    .arguments('<number> [items...]')
    .option('--dry-run')
    .option('--no-record')
    .option('--json')
    .addOption(new VariableOption('--state <dir>'))
    .parse(args, { from: 'user' });
}

test('arguments and flags go into the input by their names', () => {
  const inputFor = (...args) => inputOf(parsed(...args), operation, { number: 'id' });
  expect(inputFor('7')).toStrictEqual({ id: '7', items: [], record: true });
  expect(inputFor('7', 'tea', '--dry-run', '--no-record', '--json', '--state', 'here')).toStrictEqual({
    id: '7',
    items: ['tea'],
    dry_run: true,
    record: false,
  });
});

test('an argument or a flag that is no field is a fault, whether or not it was given', () => {
  expect(() => inputOf(parsed('7'), operation)).toThrow('takes "number", but shop.order has no "number"');
  expect(() => inputOf(parsed('7').option('--gift-wrap'), operation, { number: 'id' })).toThrow('no "gift_wrap"');
});

test('every command that is made with `run` takes only fields of its operation', async () => {
  const terminal = new Terminal();
  terminal.call = () => Promise.reject(new Error('The input was made.'));
  const run = vi.spyOn(terminal, 'run');
  const action = vi.spyOn(Command.prototype, 'action');
  await createProgram([], terminal);

  expect(run).toHaveBeenCalled();
  for (const { value: made } of run.mock.results) {
    const commands = action.mock.contexts.filter((_, index) => action.mock.calls[index][0] === made);
    expect(commands).not.toEqual([]);
    for (const command of commands) await expect(made(command)).rejects.toThrow('The input was made.');
  }
});
