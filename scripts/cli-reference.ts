/** Makes docs/commands.md from the commands' own definitions. */
import { join } from 'node:path';
import type { Command } from 'commander';
import { program } from '../src/cli/program.ts';

export const PAGE = join(import.meta.dirname, '../docs/commands.md');

const help = program.createHelp();
const cell = (text: string): string => text.replaceAll('|', '\\|').replaceAll(/\s+/g, ' ');
const subcommandsOf = (command: Command): Command[] =>
  help.visibleCommands(command).filter((one) => one.name() !== 'help');

function rowsOf(command: Command, before = ''): string[] {
  const name = `${before}${command.name()}`;
  const usage = help.subcommandTerm(command).replace(' [options]', '');
  const details = [
    ...help
      .visibleArguments(command)
      .filter(({ description }) => description)
      .map((one) => `\`${one.name()}\`: ${help.argumentDescription(one)}`),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((one) => `\`${one.flags}\`: ${help.optionDescription(one)}`),
  ];
  return [
    `| \`${cell(before + usage)}\` | ${cell(command.description())} | ${details.map(cell).join('<br>')} |`,
    ...subcommandsOf(command).flatMap((one) => rowsOf(one, `${name} `)),
  ];
}

export function reference(): string {
  const groups = Map.groupBy(subcommandsOf(program), (command) => command.helpGroup());
  const sections = [...groups].map(([heading, commands]) =>
    [
      `## ${heading.replace(/:$/, '')}\n`,
      '| Command | Does | Arguments and options |',
      '| --- | --- | --- |',
      ...commands.flatMap((command) => rowsOf(command)),
    ].join('\n'),
  );
  const intro =
    '`npm run docs` writes this page from what `reins help` prints. [The command line](cli.md) covers text, `--json` and the environment.';
  return `${['# Commands', intro, ...sections].join('\n\n')}\n`;
}
