/** Changes several entries of `localStorage` as one. */

/** The new value of each entry, or `null` to remove it. */
export type LocalChanges = Map<string, string | null>;

/** Another app on the same host may keep entries of its own. */
export function readLocal(): Map<string, string> {
  const names = Object.keys(localStorage).filter((name) => name.startsWith('reins.'));
  return new Map(names.map((name) => [name, localStorage.getItem(name) ?? '']));
}

export function changesBetween(
  before: Map<string, string>,
  after: Map<string, string>,
): LocalChanges {
  const names = [...before.keys(), ...after.keys()];
  const changed = names.filter((name) => before.get(name) !== after.get(name));
  return new Map(changed.map((name) => [name, after.get(name) ?? null]));
}

/** Makes all of the changes or none, and gives the changes that would undo them. */
export function applyChanges(changes: LocalChanges): LocalChanges {
  const undo = new Map([...changes.keys()].map((name) => [name, localStorage.getItem(name)]));
  try {
    write(changes);
  } catch (error) {
    write(undo);
    throw error;
  }
  return undo;
}

/** Room is made first, so that an entry can be renamed in a storage that is nearly full. */
function write(changes: LocalChanges): void {
  for (const name of changes.keys()) localStorage.removeItem(name);
  for (const [name, value] of changes) if (value !== null) localStorage.setItem(name, value);
}
