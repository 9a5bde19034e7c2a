/**
 * Whether a message says too little about the work to be its title, as `/model haiku` does. Such a
 * title lasts only until there is a real request.
 */
export function isPoorTitle(text: string): boolean {
  return /^(\/[\w:-]+(\s+\S+)?|\/(compact|rename)\s.*)?$/.test(text.trim());
}
