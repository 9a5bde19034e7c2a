import { join } from 'node:path';
import { Database } from '../../src/daemon/store/database.ts';
import { migrate } from '../../src/daemon/store/migrate.ts';
import { timelineSchema } from '../../src/daemon/store/schemas.ts';
import { RowStore } from '../../src/daemon/timeline/row-store.ts';
import { Timeline } from '../../src/daemon/timeline/timeline.ts';
import type { RowContent } from '../../src/protocol/rows.ts';
import type { World } from '../world.ts';

export function answers(count: number, text = (index: number) => `Answer ${index}`): RowContent[] {
  return Array.from({ length: count }, (_, index) => ({
    id: `answer-${index}`,
    kind: 'assistant',
    status: 'done',
    text: text(index),
  }));
}

/** A session whose history already holds rows that an engine would take long to produce. */
export async function storedSession(world: World, rows: RowContent[]) {
  const session = await world.session('codex');
  await world.stop('SIGKILL');
  const db = migrate(new Database(join(world.env.REINS_HOME, 'timeline.db')), timelineSchema);
  const timeline = new Timeline(new RowStore(db, { sessionId: session.sessionId }));
  db.transaction(() => rows.forEach((row) => timeline.put(row)));
  db.close();
  await world.start();
  return session;
}
