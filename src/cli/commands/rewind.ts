import { InvalidArgumentError, Option, type Command } from 'commander';
import { groupByReason } from '../../client/rewind-wording.ts';
import type { Restoration } from '../../protocol/changes.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { daemon } from '../connect.ts';
import { summaryOf } from '../describe.ts';
import { messageIdOf, sessionIdOf } from '../ids.ts';
import { output, plain } from '../output.ts';

interface Options {
  preview?: boolean;
  digest?: string;
  keepFiles?: boolean;
  undo?: boolean;
  list?: boolean;
  putBack?: number;
}

export function addRewindCommand(program: Command): void {
  const ofARewind = ['preview', 'digest', 'keepFiles'];
  program
    .command('rewind')
    .description("take the conversation and the agent's changes back to just before a message")
    .argument('<session>')
    .argument('[row]', "the message's id, as `reins rows --json` gives it")
    .option('--preview', 'only say what would happen to the files')
    .addOption(
      new Option(
        '--digest <digest>',
        'do what the preview with this digest showed, or nothing',
      ).conflicts(['preview', 'keepFiles']),
    )
    .option('--keep-files', 'rewind the conversation only')
    .addOption(new Option('--undo', 'undo the last rewind').conflicts(ofARewind))
    .addOption(
      new Option('--list', 'list the rewinds that changed files').conflicts([...ofARewind, 'undo']),
    )
    .addOption(
      new Option('--put-back <number>', 'put back the files that a listed rewind changed')
        .argParser(parseNumber)
        .conflicts([...ofARewind, 'undo', 'list']),
    )
    .action(rewind);
}

async function rewind(typed: string, row: string | undefined, options: Options): Promise<void> {
  const { preview, digest, keepFiles, undo, list, putBack } = options;
  const sessionId = await sessionIdOf(typed);
  if (list) return listRewinds(sessionId);
  if (putBack) {
    const restored = await daemon().call('rewind.putBack', { sessionId, number: putBack });
    return print(sessionId, restored, `Put back what could be of rewind ${putBack}.`);
  }
  if (undo) {
    const restored = await daemon().call('rewind.undo', { sessionId });
    return print(sessionId, restored, 'The rewind is undone.');
  }
  if (row === undefined)
    throw new ReinsError('invalid-params', 'Name the message to go back before, or give --undo.');
  const rowId = await messageIdOf(sessionId, row);
  if (preview) {
    const planned = await daemon().call('rewind.preview', { sessionId, rowId });
    const how = planned.digest && ` To do exactly this, give --digest ${planned.digest}.`;
    return print(sessionId, planned, `Nothing was changed.${how}`);
  }
  const restored = await daemon().call('rewind.apply', { sessionId, rowId, digest, keepFiles });
  const later = restored.saved
    ? ` Later, --put-back ${restored.saved.number} brings back the files.`
    : '';
  print(sessionId, restored, `Rewound. Until the next message, --undo takes it back.${later}`);
}

async function listRewinds(sessionId: string): Promise<void> {
  const { rewinds } = await daemon().call('rewind.list', { sessionId });
  output.table(
    rewinds,
    ({ number, at, fileCount, paths, folder = '' }) => [
      String(number),
      new Date(at).toLocaleString(),
      paths.slice(0, 3).join(', ') + (fileCount > 3 ? ` and ${fileCount - 3} more` : ''),
      folder,
    ],
    'No rewind has changed a file in this session.',
  );
}

function print(sessionId: string, restoration: Restoration, outcome: string): void {
  const { files, left, noFiles, saved } = restoration;
  const lines = [
    ...files.map(summaryOf),
    ...groupByReason(left).flatMap(({ reason, paths }) =>
      paths.map((path) => `${path} stays as it is. ${reason}.`),
    ),
    noFiles,
    outcome,
    saved?.folder && `The files as they were before the rewind are in ${saved.folder}`,
  ];
  output.print({ sessionId, ...restoration }, plain(lines.filter(Boolean).join('\n')));
}

function parseNumber(typed: string): number {
  if (/^[1-9]\d*$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('Give a number from `reins rewind SESSION --list`.');
}
