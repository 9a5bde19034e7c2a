/** What the command line does about a daemon of another build. */
import type { MeetDaemon } from '../client/hello.ts';
import { compareBuilds, describeMismatch, THIS_BUILD } from '../client/versions.ts';
import { ReinsError } from '../protocol/errors.ts';
import { output } from './output.ts';

/** `joinedAs` is the name given with `--on`. Without it, the daemon is this computer's. */
export function meetDaemon(joinedAs?: string): MeetDaemon {
  let lastWarning: string | undefined;
  return (daemon) => {
    const mismatch = compareBuilds(THIS_BUILD, daemon, 'programId');
    if (!mismatch) return;
    const names = {
      client: 'This command line',
      daemon: joinedAs === undefined ? 'the running daemon' : `the computer "${joinedAs}"`,
    };
    // Until it makes way, the person must be able to answer, stop and wait for its sessions.
    const isMakingWay = mismatch.older === 'daemon' && joinedAs === undefined;
    let advice = 'Update Reins on that computer.';
    if (mismatch.older === 'client') advice = 'Update this command line.';
    if (isMakingWay) advice = 'The daemon is updated once nothing is running, or by `reins quit`.';

    const message = `${describeMismatch(mismatch, names)} ${advice}`;
    if (!mismatch.compatible && !isMakingWay) throw new ReinsError('version', message);
    if (message !== lastWarning) output.warn(message);
    lastWarning = message;
  };
}
