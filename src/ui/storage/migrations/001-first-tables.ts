import type { StoredData } from '../migrate.ts';

export function firstTables({ tables }: StoredData): void {
  for (const name of ['unsent', 'attachments', 'windows']) tables.set(name, []);
}
