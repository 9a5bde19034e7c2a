/** Splits what changed between two snapshots by author. */
import { posix } from 'node:path';
import { notKept, type Change, type Edit, type Snapshot } from './change.ts';
import { bornAt, changedAt, momentOf, statsOf, type Moment } from './file-times.ts';
import type { CheckpointStore } from './store.ts';
import type { Judge } from './tool-log.ts';
import type { Sighting } from './watcher.ts';

/** One changed file, with all that is known of how it changed. */
export interface Evidence extends Edit {
  /** Oldest first. The last one is of the file as `after` has it. */
  sightings: Sighting[];
  /** For a file that is new, and did not move here from another in the checkpoint. */
  born?: Moment | undefined;
  /** The version that a switch of branches gave it, if there was one. */
  switchedTo?: Edit['after'];
}

export interface Observation {
  snapshot: Snapshot;
  files: Evidence[];
  /** Files that changed and changed back, as when the agent discards the person's edit. */
  roundTrips: Evidence[];
  /** Files that changed, and that one of the two snapshots lacks. */
  skipped: string[];
}

/** Call right after the second snapshot, since it reads the files' times. */
export async function observe(
  store: CheckpointStore,
  [from, to]: [Snapshot, Snapshot],
  sightings: Map<string, Sighting[]>,
  switches: Edit[] = [],
): Promise<Observation> {
  const { objects } = store;
  const { cwd } = store.project;
  const edits = await objects.editsBetween(from.tree, to.tree);
  const left = new Set([...from.skipped, ...to.skipped]);
  const switched = new Map(switches.map(({ path, after }) => [path, after]));
  const files = edits
    .filter(({ path }) => !left.has(path))
    .map((edit): Evidence => {
      const last = (): Sighting => ({ ...changedAt(cwd, edit.path, from.at), version: edit.after });
      return {
        ...edit,
        sightings: sightingsBetween(edit, sightingsOf(edit.path, sightings), last),
        born: edit.before ? undefined : bornAt(cwd, edit.path),
        switchedTo: switched.get(edit.path),
      };
    });
  if (edits.some(({ after }) => !after) && edits.some(({ before }) => !before)) {
    const moved = await objects.movedBetween(from.tree, to.tree);
    for (const file of files) if (moved.has(file.path)) file.born = undefined;
  }
  const hasChanged = (path: string): boolean =>
    momentOf(statsOf(cwd, path)?.ctimeMs ?? Date.now()).latest > from.at;
  const changed = new Set(edits.map(({ path }) => path));
  const others = [...sightings].filter(([path]) => !changed.has(path) && !left.has(path));
  const roundTrips = others.map(([path, seen]) => roundTrip(path, seen, to)).filter((one) => !!one);
  return { snapshot: to, files, roundTrips, skipped: [...left].filter(hasChanged) };
}

/** A file's own sightings, and one for each time that it left along with a folder above it. */
function sightingsOf(path: string, all: Map<string, Sighting[]>): Sighting[] {
  const sightings = [...(all.get(path) ?? [])];
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    for (const { wasFolder, earliest, latest, isRepeated } of all.get(folder) ?? []) {
      if (!wasFolder) continue;
      const place = sightings.findLastIndex((one) => one.earliest <= earliest) + 1;
      sightings.splice(place, 0, { earliest, latest, isRepeated, version: null });
    }
  }
  return sightings;
}

function roundTrip(path: string, seen: Sighting[], to: Snapshot): Evidence | undefined {
  const sightings = seen.filter(({ isRepeated }) => !isRepeated);
  const { version, latest = Infinity } = sightings.at(-1) ?? {};
  if (version === undefined || latest >= to.at) return undefined;
  if (sightings.every((sighting) => sighting.version === version)) return undefined;
  return { path, before: version, after: version, sightings };
}

/** The watcher and the snapshots do not run in step, so it may have seen a little more at each end. */
function sightingsBetween(edit: Edit, sightings: Sighting[], last: () => Sighting): Sighting[] {
  const start =
    sightings.findLastIndex(({ version, isRepeated }) => isRepeated && version === edit.before) + 1;
  const later = sightings.slice(start);
  // The first of a run of equal sightings is the write, and the others only touched the file.
  const end = later.findLastIndex(
    ({ version }, index) => version === edit.after && later[index - 1]?.version !== edit.after,
  );
  return end < 0 ? [...later, last()] : later.slice(0, end + 1);
}

/** The changes of an observation, with the versions between two authors added to the store. */
export async function attribute(
  store: CheckpointStore,
  { files, roundTrips, skipped }: Observation,
  judge: Judge,
): Promise<Change[]> {
  const changes = skipped.map(notKept);
  const overwritten = roundTrips.filter((file) => {
    const steps = stepsOf(file, judge);
    return steps[0]?.author === 'other' && steps.some(({ author }) => author === 'agent');
  });
  const keepable = await store.keepableAmong(overwritten.map(({ path }) => path));
  for (const file of [...files, ...overwritten.filter(({ path }) => keepable.has(path))]) {
    const steps = stepsOf(file, judge);
    for (const { after } of steps.slice(0, -1)) {
      const { bytes } = file.sightings.find(({ version }) => version === after) ?? {};
      if (bytes) await store.objects.write(bytes);
    }
    changes.push(...steps);
  }
  return changes;
}

/** One change for each run of writes by one author. */
function stepsOf({ sightings, born, switchedTo, ...edit }: Evidence, judge: Judge): Change[] {
  const inDoubt: Change[] = [{ ...edit, author: 'unsure' }];
  const authors = sightings.map((sighting) => judge(edit.path, sighting));
  const steps: Change[] = [];
  let { before } = edit;
  for (const [index, author] of authors.entries()) {
    if (authors[index + 1] === author) continue;
    const after = sightings[index]?.version;
    if (after === undefined) return inDoubt;
    // The person may have switched branches while a command ran.
    if (author === 'agent' && after === switchedTo) return inDoubt;
    if (after !== before) steps.push({ path: edit.path, before, after, author });
    before = after;
  }
  // It only looks new: it was ignored until the agent moved it, or in a nested repository.
  if (born && steps[0]?.author === 'agent' && judge(edit.path, born) !== 'agent') return inDoubt;
  return steps;
}
