import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../store/database.ts';

/** Whether the person trusts a folder, by its real path; `null` if they were never asked. */
export function trustIn(appdata: Database, cwd: string): boolean | null {
  const sql = 'SELECT trusted FROM projects WHERE cwd = ? AND trusted IS NOT NULL';
  const project = appdata.get<{ trusted: number }>(sql, cwd);
  return project ? project.trusted === 1 : null;
}

export function setTrust(appdata: Database, cwd: string, trusted: boolean): void {
  appdata.run(
    'INSERT INTO projects (cwd, trusted) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET trusted = ?2',
    cwd,
    Number(trusted),
  );
}

export function setUpOf(appdata: Database, cwd: string): string {
  return (
    appdata.get<{ setUp: string | null }>('SELECT setUp FROM projects WHERE cwd = ?', cwd)?.setUp ??
    ''
  );
}

export function saveSetUp(appdata: Database, cwd: string, command: string): void {
  appdata.run(
    'INSERT INTO projects (cwd, setUp) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET setUp = ?2',
    cwd,
    command,
  );
}

export function presentFiles(cwd: string, files: readonly string[]): string[] {
  return [...new Set(files)].filter((file) => existsSync(join(cwd, file)));
}
