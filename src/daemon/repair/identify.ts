import { statSync } from 'node:fs';
import { openCore, type Core } from '../core.ts';
import { describe } from '../history/describe.ts';
import { Secrets } from '../secrets/secrets.ts';
import type { Database } from '../store/database.ts';
import { Catalogue } from '../tools/catalogue.ts';
import type { Identify } from './mend-appdata.ts';

/** Finds a lost session's engine, folder and title in the newest of its transcripts that is left. */
export function identifyByTranscripts(
  home: string,
  appdata: Database,
  timeline: Database,
): { identify: Identify } & AsyncDisposable {
  let core: Core | undefined;
  return {
    async identify(engineSessionIds) {
      core ??= openCore(
        home,
        { appdata, timeline, secrets: new Secrets(home) },
        new Catalogue(appdata, () => false),
      );
      const { engines } = core.sessions;
      for (const engine of engines) {
        const transcripts = await engine.transcripts();
        const path = engineSessionIds.map((id) => transcripts.locate(id)).findLast(Boolean);
        if (!path) continue;
        const { cwd, title } = describe({ path, transcripts }) ?? {};
        const updatedAt = Math.ceil(statSync(path).mtimeMs);
        return { engine: engine.info.engine, cwd, title: title?.text, updatedAt };
      }
      return { engine: engines[0]?.info.engine ?? '' };
    },
    [Symbol.asyncDispose]: async () => core?.sessions.close(),
  };
}
