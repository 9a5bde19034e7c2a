import { join } from 'node:path';
import { invite } from './operator.ts';
import { startRelay, type Relay } from './relay.ts';
import { migrate } from './schema.ts';
import { openSqlite } from './sql.ts';

/** The relay that a daemon runs for itself, for a tunnel to point at. It serves the app too. */
export async function startOwnRelay(
  home: string,
  port: number,
): Promise<Relay & { invite(): Promise<string> }> {
  const sql = openSqlite(join(home, 'own-relay'));
  try {
    await migrate(sql);
    const relay = await startRelay({
      host: '127.0.0.1',
      port,
      sql,
      servesApp: true,
      log: () => undefined,
    });
    return {
      ...relay,
      invite: async () =>
        (await sql.transaction((query) => invite(query, { url: relay.url }))).link,
    };
  } catch (error) {
    await sql.close();
    throw error;
  }
}
