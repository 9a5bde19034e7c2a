// Paths are the daemon's, so they may have either separator whatever this device runs.

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** The path as seen from `folder`, or whole if it lies outside. */
export function relativeTo(folder: string, path: string): string {
  const inside = folder && path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  return inside ? path.slice(folder.length + 1) : path;
}
