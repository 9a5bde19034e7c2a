/** The one definition of a slash command, for the daemon, the engines and the app. */

export interface SlashCommand {
  name: string;
  argument: string;
}

/**
 * A name is any word without a slash, or a skill of one folder, such as `apps/web:deploy`. A slash
 * or a star in its place begins a comment.
 */
const COMMAND = /^\s*\/(?![/*])([^\s/]+|\S{1,200}:\p{L}[^\s/]*)(?:\s+|$)/u;

/** Nothing for an ordinary message, which may start with a path or a comment. */
export function slashCommand(text: string): SlashCommand | undefined {
  const [start, name] = COMMAND.exec(text) ?? [];
  return start && name ? { name, argument: text.slice(start.length) } : undefined;
}

/**
 * The start of a command's name, with its slash, while that is all that has been typed. Half of
 * `apps/web:deploy` looks like a path, so any word counts until it ends.
 */
export function partialCommand(text: string): string | undefined {
  const word = text.trimStart();
  return /^\/\S*$/.test(word) ? word : undefined;
}

/** Reins carries this command out itself, for every engine. */
export function isClear(text: string): boolean {
  const command = slashCommand(text);
  return command?.name === 'clear' && command.argument === '';
}
