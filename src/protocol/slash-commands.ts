/** The one definition of a slash command, for the daemon, the engines and the app. */

export interface SlashCommand {
  name: string;
  argument: string;
}

/** Any word without a slash, or a skill of one folder, such as `apps/web:deploy`. */
const COMMAND = /^\s*\/(?=[\p{L}\p{N}_.])([^\s/]+|\S{1,200}:\p{L}[^\s/]*)(?:\s+|$)/u;

/** Nothing for an ordinary message, which may start with a path or a comment. */
export function slashCommand(text: string): SlashCommand | undefined {
  const [start, name] = COMMAND.exec(text) ?? [];
  return start && name ? { name, argument: text.slice(start.length) } : undefined;
}

/** Reins carries this command out itself, for every engine. */
export function isClear(text: string): boolean {
  const command = slashCommand(text);
  return command?.name === 'clear' && command.argument === '';
}
