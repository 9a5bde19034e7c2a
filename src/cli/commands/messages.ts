import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { Option, type Command } from 'commander';
import { Unsent } from '../../client/unsent.ts';
import { ReinsError, type ErrorCode } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import type { Image, Message, Receipt } from '../../protocol/messages.ts';
import { daemon } from '../connect.ts';
import { parseOperationId, sessionIdOf } from '../ids.ts';
import { output, plain, shortId } from '../output.ts';
import { printAnswer } from '../rows.ts';
import { messageTextOf } from '../text.ts';
import { unsentFiles } from '../unsent-files.ts';
import { rest } from '../watch.ts';

/** After these, the same message may well get through later. */
const PASSING: ErrorCode[] = ['offline', 'storage', 'internal'];

interface SendOptions {
  queue?: boolean;
  op?: string;
  wait?: boolean;
  image?: string[];
  file?: string[];
}

export function addMessageCommands(program: Command): void {
  program.commandsGroup('Messages:');

  program
    .command('send')
    .description('send a message, and return once the daemon has stored it')
    .argument('<session>', 'its id, or the start of it')
    .argument('<text>', 'the message, or - to read it from standard input')
    .option('--queue', 'wait for a turn of its own instead of joining the running one')
    .option('--image <file>', 'attach an image (repeatable)', (file, files?: string[]) => [
      ...(files ?? []),
      file,
    ])
    .option('--file <file>', 'attach any other file (repeatable)', (file, files?: string[]) => [
      ...(files ?? []),
      file,
    ])
    .option('--op <uuid>', 'the same id runs once, however often it is sent', parseOperationId)
    .option('--wait', 'return when the run is over, and print the answer')
    .action(send);

  program
    .command('wait')
    .description('return when the run is over and nothing waits to be sent')
    .argument('<session>')
    .action(async (typed: string) => {
      const { session, outbox } = await rest(await sessionIdOf(typed));
      const { problem, status, undelivered } = session;
      if (problem && outbox.some(({ held }) => held))
        throw new ReinsError(problem.code, problem.message);
      output.print(session, problem ? `${status}: ${plain(problem.message)}` : status);
      if (undelivered > 0) output.note(`${undelivered} not delivered: see \`reins queue\`.`);
    });

  program
    .command('unsent')
    .description('list the messages of `send` commands that ended without a receipt')
    .option('--send', 'send them; one that did arrive is not run again')
    .addOption(new Option('--discard', 'delete them').conflicts('send'))
    .action(async (options: { send?: boolean; discard?: boolean }) => {
      const messages = (await unsentFiles().load()).map(({ message }) => message);
      const cells = ({ sessionId, text }: Message): string[] => [
        shortId(sessionId),
        text.slice(0, 100),
      ];
      output.table(messages, cells, 'Nothing is unsent.');
      for (const message of messages) {
        if (options.send) await transmit(message);
        else if (options.discard) await unsentFiles().remove(message.operationId);
      }
      if (messages.length === 0) return;
      if (options.send || options.discard) output.note(options.send ? 'Sent.' : 'Discarded.');
      else output.note('Send them with --send, or delete them with --discard.');
    });
}

async function send(typed: string, given: string, options: SendOptions): Promise<void> {
  const { queue, op: operationId = randomUUID() } = options;
  const text = await messageTextOf(given);
  const images = options.image && (await Promise.all(options.image.map(readImage)));
  const files =
    options.file &&
    (await Promise.all(
      options.file.map(async (path) => ({
        name: basename(path),
        data: await readBase64(path, limits.attachedBytes),
      })),
    ));
  const sessionId = await sessionIdOf(typed);
  const receipt = await transmit({ sessionId, operationId, text, images, files, queue });
  output.print(receipt, options.wait ? undefined : `Sent as ${shortId(receipt.queueId)}.`);
  if (options.wait) await awaitAnswer(sessionId, receipt);
}

/** A copy is never sent unasked: whoever saw this command fail may have sent the text anew. */
async function transmit(message: Message): Promise<Receipt> {
  const unsent = new Unsent(daemon(), unsentFiles());
  const outcome = await unsent.send(message);
  if ('receipt' in outcome) return outcome.receipt;
  const { code, message: cause } = outcome.error;
  // A connection that failed, as on a busy port, says nothing against the message.
  if (PASSING.includes(code) || daemon().status.get().state === 'closed') {
    throw new ReinsError(code, `${cause} There is no receipt: see \`reins unsent\`.`);
  }
  await unsent.discard(message.operationId);
  throw outcome.error;
}

async function awaitAnswer(sessionId: string, { queueId, operationId }: Receipt): Promise<void> {
  const { problem } = (await rest(sessionId)).session;
  const { state, reason } = await daemon().call('outbox.get', { queueId });
  if (reason) throw new ReinsError('engine-failed', `The message is ${state}. ${reason}`);
  const kept = state === 'stored' ? ' The message is held: see `reins queue`.' : '';
  if (problem) throw new ReinsError(problem.code, problem.message + kept);
  if (state !== 'delivered') throw new ReinsError('conflict', `The message was not sent.${kept}`);
  if (!output.json) await printAnswer({ sessionId }, operationId);
}

/** The daemon goes by the bytes, so the type that is claimed here does not matter. */
async function readImage(path: string): Promise<Image> {
  return { mediaType: 'image/png', data: await readBase64(path, limits.imageBytes) };
}

async function readBase64(path: string, mostBytes: number): Promise<string> {
  const bytes = await readFile(path).catch(() => {
    throw new ReinsError('not-found', `The file ${path} cannot be read.`);
  });
  if (bytes.length > mostBytes)
    throw new ReinsError('too-large', `${path} is larger than ${mostBytes} bytes.`);
  return bytes.toString('base64');
}
