import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { OutboxEntry } from '../../protocol/messages.ts';
import { daemon } from '../connect.ts';
import { parseOperationId, pick, sessionIdOf, wholeId } from '../ids.ts';
import { output, shortId } from '../output.ts';
import { messageTextOf } from '../text.ts';

export function addQueueCommands(program: Command): void {
  const queue = program.command('queue').description('list and change the messages that wait');

  queue
    .command('list', { isDefault: true })
    .description('list the messages that are not delivered yet')
    .argument('[session]', 'only this session')
    .action(async (typed?: string) => {
      const entries = await waiting(typed === undefined ? undefined : await sessionIdOf(typed));
      output.table(entries, cellsOf, 'No messages are waiting.');
    });

  queue
    .command('resume')
    .description('let a queue go on that Stop, a limit or a failure has held')
    .argument('<session>')
    .action(async (typed: string) => {
      output.print(await daemon().call('outbox.resume', { sessionId: await sessionIdOf(typed) }));
    });

  const onMessage = (name: string, does: string): Command =>
    queue.command(name).description(does).argument('<message>');

  onMessage('edit', 'change the text of a waiting message')
    .argument('<text>', 'the new text, or - to read it from standard input')
    .action(async (typed: string, given: string) => {
      const text = await messageTextOf(given);
      output.print(await daemon().call('outbox.edit', { queueId: await queueIdOf(typed), text }));
    });

  onMessage('move', 'put a waiting message last, or in front of another')
    .option('--before <message>', 'the one that it goes in front of')
    .action(async (typed: string, options: { before?: string }) => {
      const before = options.before === undefined ? null : await queueIdOf(options.before);
      output.print(await daemon().call('outbox.move', { queueId: await queueIdOf(typed), before }));
    });

  onMessage('now', 'send a waiting message at once').action(async (typed: string) => {
    output.print(await daemon().call('outbox.sendNow', { queueId: await queueIdOf(typed) }));
  });

  onMessage('remove', 'discard a waiting, refused or unknown message').action(
    async (typed: string) => {
      output.print(await daemon().call('outbox.remove', { queueId: await queueIdOf(typed) }));
    },
  );

  onMessage('resend', 'send a refused or unknown message as a new one')
    .option('--op <uuid>', 'the id of the new operation', parseOperationId)
    .action(async (typed: string, { op: operationId = randomUUID() }: { op?: string }) => {
      const receipt = await daemon().call('outbox.resend', {
        queueId: await queueIdOf(typed),
        operationId,
      });
      output.print(receipt, `Sent as ${shortId(receipt.queueId)}.`);
    });
}

type Waiting = OutboxEntry & { sessionId: string };

async function waiting(only?: string): Promise<Waiting[]> {
  const { sessions } = await daemon().call('session.list', {
    sessionIds: only ? [only] : undefined,
  });
  const lists = sessions
    .filter(({ undelivered }) => undelivered > 0)
    .map(async ({ sessionId }) => {
      const { outbox } = await daemon().call('session.detail', { sessionId });
      return outbox.map((entry) => ({ ...entry, sessionId }));
    });
  return (await Promise.all(lists)).flat();
}

async function queueIdOf(typed: string): Promise<string> {
  return (
    wholeId(typed) ??
    pick(await waiting(), ({ queueId }) => queueId, typed, 'waiting message').queueId
  );
}

function cellsOf({ queueId, sessionId, state, held, text, reason }: Waiting): string[] {
  const where = state === 'stored' && held ? 'held' : state;
  const why = reason ? ` (${reason})` : '';
  return [shortId(queueId), `in ${shortId(sessionId)}`, where, text.slice(0, 100) + why];
}
