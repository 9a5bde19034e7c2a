/**
 * After an upgrade, the older daemon serves the new app until nothing is running. The person must be
 * able to answer and stop its sessions meanwhile, or it might never make way.
 */
import type { Dial } from '../../client/connection.ts';
import { ReinsError } from '../../protocol/errors.ts';
import { encodeFrame, failure } from '../../protocol/frames.ts';

/** These show or change the person's files, and an older daemon may do other than the app shows. */
const NEEDS_UPDATE = /^(changes|git|rewind|worktree)\./;

/** While `isOlder` says so of a link's daemon, calls that need the update fail without being sent. */
export function limitedWhile(isOlder: () => boolean, dial: Dial): Dial {
  return async (on) => {
    const link = await dial(on);
    if (!isOlder()) return link;
    const error = new ReinsError('version', 'This works again once your computer is updated.');
    return {
      close: () => link.close(),
      send(frame) {
        const { id, method } = JSON.parse(frame) as { id: string; method: string };
        if (NEEDS_UPDATE.test(method)) on.frame(encodeFrame(failure(id, error)));
        else link.send(frame);
      },
    };
  };
}
