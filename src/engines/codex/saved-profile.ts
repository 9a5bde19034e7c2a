import { createReadStream } from 'node:fs';
import { PROFILE_PREFIX } from './access.ts';

const SETTINGS = Buffer.from('"type":"thread_settings_applied"');
const OUR_PROFILE = Buffer.from(`"active_permission_profile":{"id":"${PROFILE_PREFIX}`);

/** Whether a rollout last named a permission profile of Reins's, which plain Codex cannot load. */
export async function namesOurProfile(path: string): Promise<boolean> {
  let names = false;
  let carried = Buffer.alloc(0);
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    const bytes = Buffer.concat([carried, chunk]);
    const named = bytes.lastIndexOf(OUR_PROFILE);
    const applied = bytes.lastIndexOf(SETTINGS);
    if (named !== applied) names = named > applied;
    // Either text can lie across two chunks.
    carried = bytes.subarray(-OUR_PROFILE.length);
  }
  return names;
}
