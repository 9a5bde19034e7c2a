export interface FileTarget {
  file: string;
  line: string | undefined;
}

/** Without a folder, only the ending tells `cart.ts` from `cart.total`. */
const FILE_ENDING =
  /\.([cm]?[jt]sx?|jsonc?|md|py|rs|go|rb|java|kt|swift|c|h|cc|cpp|cs|php|sh|sql|s?css|html|vue|svelte|ya?ml|toml|txt|xml|lock)$/;
const LINE = /(?::|#L)(\d+)(?:[:C-]L?\d+)*$/;

/** A path with a folder, as it stands in a sentence. */
export const PATH_IN_TEXT = /(?<=^|[\s(])(\/?(?:[\w.@-]+\/)+[\w.-]*\.[a-z]\w*(?::\d+)?)/;

/** The file that a link's address names, if it has no scheme and no host. */
export function linkedFile(href: string): FileTarget | undefined {
  const file = href.replace(LINE, '').replace(/#.*/, '');
  if (!file || /^([a-z][\w+.-]+:|[\\/]{2})/i.test(file)) return undefined;
  return { file: decoded(file), line: LINE.exec(href)?.[1] };
}

/** The file that a piece of code or text names, if it looks like nothing but a path. */
export function mentionedFile(text: string): FileTarget | undefined {
  const target = /^[\p{L}\p{N}_.@:#/\\-]+$/u.test(text) ? linkedFile(text) : undefined;
  return target && /\w\.\w+$/.test(target.file) && FILE_ENDING.test(target.file)
    ? target
    : undefined;
}

function decoded(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
