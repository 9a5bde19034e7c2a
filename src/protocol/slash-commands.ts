/** The one definition of a slash command, for the daemon, the engines and the app. */

export interface SlashCommand {
  name: string;
  argument: string;
}

/**
 * A command is a first word with a slash at its start and none later. So "/tmp/x fails" and
 * "// a comment" are ordinary messages.
 */
export function slashCommand(text: string): SlashCommand | undefined {
  const [start, name] = /^\s*\/([\p{L}\p{N}_][^\s/]*)(?:\s+|$)/u.exec(text) ?? [];
  return start && name ? { name, argument: text.slice(start.length) } : undefined;
}

/** Reins carries this command out itself, for every engine. */
export function isClear(text: string): boolean {
  const command = slashCommand(text);
  return command?.name === 'clear' && command.argument === '';
}
