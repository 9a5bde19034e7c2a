import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../store/database.ts';

/** Whether the person trusts a folder, by its real path; `null` if they were never asked. */
export function trustIn(appdata: Database, cwd: string): boolean | null {
  const sql = 'SELECT trusted FROM projects WHERE cwd = ?';
  const project = appdata.get<{ trusted: number }>(sql, cwd);
  return project ? project.trusted === 1 : null;
}

export function setTrust(appdata: Database, cwd: string, trusted: boolean): void {
  appdata.run('REPLACE INTO projects VALUES (?, ?)', cwd, Number(trusted));
}

export function presentFiles(cwd: string, files: readonly string[]): string[] {
  return [...new Set(files)].filter((file) => existsSync(join(cwd, file)));
}
