import type { Database } from './database.ts';

export interface Setting {
  read(): string | undefined;
  write(value: string): void;
}

export function setting(appdata: Database, name: string): Setting {
  return {
    read: () =>
      appdata.get<{ value: string }>('SELECT value FROM settings WHERE name = ?', name)?.value,
    write: (value) => void appdata.run('REPLACE INTO settings VALUES (?, ?)', name, value),
  };
}
