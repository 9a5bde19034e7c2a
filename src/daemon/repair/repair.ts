import { existsSync, renameSync, rmSync } from 'node:fs';
import { flushFolder } from '../../platform/private-files.ts';
import { JOURNAL_SUFFIXES } from '../../platform/sqlite-files.ts';
import { databasePath } from '../store/backups.ts';
import { newDamagedFolder } from '../store/damaged-files.ts';
import { hasSpareFirstPage } from '../store/first-page.ts';
import type { Schema } from '../store/migrate.ts';
import { KEYS_LEFT_BEHIND } from '../store/migrations/appdata/005-move-secrets.ts';
import { findFault, openDatabase, prepareDatabase } from '../store/open.ts';
import { appdataSchema, timelineSchema } from '../store/schemas.ts';
import { setting } from '../store/settings.ts';
import { identifyByTranscripts } from './identify.ts';
import { appdataSteps, mendAppdata } from './mend-appdata.ts';
import { mendTimeline, timelineSteps } from './mend-timeline.ts';
import { rebuild, type Rebuilt, type RebuildSteps } from './rebuild.ts';

export interface Damage {
  schema: Schema;
  fault: string;
}

export interface RepairReport {
  databases: {
    path: string;
    /** The tables that could not be read whole. */
    damagedTables: string[];
    /** The backup that filled their gaps. */
    backup?: { path: string; madeAt: number };
  }[];
  /** Sessions whose settings were lost, and that were made again from their transcripts. */
  remadeSessions: number;
  /** The folder that holds the damaged files. */
  keptIn: string | undefined;
}

/** This only reads, so a daemon may be running. */
export async function findDamagedDatabases(home: string): Promise<Damage[]> {
  async function check(schema: Schema): Promise<Damage[]> {
    const fault = await findFault(home, schema);
    return fault ? [{ schema, fault }] : [];
  }
  return (await Promise.all([appdataSchema, timelineSchema].map(check))).flat();
}

/**
 * The caller must hold the home's lock. A damaged database is replaced only once its successor is
 * complete, so a repair that is cut short can be run again.
 */
export async function repair(home: string, damaged: Schema[]): Promise<RepairReport> {
  const keptIn = newDamagedFolder(home);
  async function open(schema: Schema, steps: RebuildSteps): Promise<Rebuilt> {
    if (damaged.includes(schema)) return rebuild(home, schema, steps, keptIn);
    return { db: await openDatabase(home, schema), damagedTables: new Set(), backup: undefined };
  }
  const appdata = await open(appdataSchema, appdataSteps);
  const timeline = await open(timelineSchema, timelineSteps);

  let remadeSessions = 0;
  if (damaged.includes(appdataSchema)) {
    // No upgrade was ever completed, so the damaged file may hold keys, whatever was salvaged.
    if (!hasSpareFirstPage(home, appdataSchema)) setting(appdata.db, KEYS_LEFT_BEHIND).write('');
    await using identifier = identifyByTranscripts(home, appdata.db, timeline.db);
    remadeSessions = await mendAppdata(
      appdata.db,
      timeline.db,
      appdata.damagedTables,
      identifier.identify,
    );
  }
  if (damaged.includes(timelineSchema))
    mendTimeline(timeline.db, appdata.db, timeline.damagedTables);

  for (const { db } of [appdata, timeline]) db.close();
  const databases: RepairReport['databases'] = [];
  for (const schema of damaged) {
    const { db, damagedTables, backup } = schema === appdataSchema ? appdata : timeline;
    const path = databasePath(home, schema);
    for (const suffix of JOURNAL_SUFFIXES) rmSync(path + suffix, { force: true });
    renameSync(db.path, path);
    flushFolder(home);
    await prepareDatabase(home, schema);
    databases.push({ path, damagedTables: [...damagedTables], backup });
  }
  return { databases, remadeSessions, keptIn: existsSync(keptIn) ? keptIn : undefined };
}
