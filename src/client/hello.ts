/** The first request on a link, by which a client finds out which Reins it has reached. */
import type { Build } from '../protocol/builds.ts';
import { ReinsError } from '../protocol/errors.ts';
import type { Reply } from '../protocol/frames.ts';
import type { Dial } from './connection.ts';
import { BUILD_WITHOUT_HELLO, THIS_BUILD } from './versions.ts';

const ANSWER_MS = 10_000;

/**
 * Decides whether to use a daemon. To wait until it is replaced, give the reason. To give up, throw
 * a `ReinsError`.
 */
export type MeetDaemon = (daemon: Build) => string | void;

/** No call is sent before `meet` has accepted the daemon, so none is lost on the wrong one. */
export function withHello(dial: Dial, meet: MeetDaemon): Dial {
  return async (on) => {
    const reply = Promise.withResolvers<string | void>();
    const ended = Promise.withResolvers<void>();
    let receive: (frame: string) => void = reply.resolve;
    on.signal.addEventListener('abort', () => ended.resolve());
    const link = await dial({
      ...on,
      frame: (frame) => receive(frame),
      closed() {
        ended.resolve();
        on.closed();
      },
    });

    const deadline = setTimeout(reply.resolve, ANSWER_MS);
    try {
      const params = { version: THIS_BUILD.version };
      link.send(JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'daemon.hello', params }));
      const frame = await Promise.race([reply.promise, ended.promise]);
      if (!frame) throw new Error('Your computer does not answer.');
      const reasonToWait = meet(buildIn(JSON.parse(frame) as Reply));
      if (reasonToWait) {
        on.waiting(reasonToWait);
        // A daemon that is updated ends its links, and the next dial meets its successor.
        await ended.promise;
        throw new Error(reasonToWait);
      }
      receive = on.frame;
      return link;
    } catch (error) {
      link.close();
      throw error;
    } finally {
      clearTimeout(deadline);
    }
  };
}

function buildIn(reply: Reply): Build {
  if ('result' in reply) return reply.result as Build;
  if (reply.error.data.code === 'unknown-method') return BUILD_WITHOUT_HELLO;
  throw new ReinsError(reply.error.data.code, reply.error.message);
}
