/** Which build this is, and what it means if the daemon is another. */
import manifest from '../../package.json' with { type: 'json' };
import type { Build } from '../protocol/builds.ts';

/** The bundlers fill this in. It is missing where the sources run as they are. */
declare const BUILD_STAMP: Build | undefined;

const unstamped = (version: string): Build => ({ version, builtAt: 0, programId: '', appId: '' });

export const THIS_BUILD =
  typeof BUILD_STAMP === 'undefined' ? unstamped(manifest.version) : BUILD_STAMP;

/** Reins 0.1.0 is known by its silence: it neither says hello nor answers one. */
export const BUILD_WITHOUT_HELLO = unstamped('0.1.0');

export interface Mismatch {
  client: Build;
  daemon: Build;
  older: 'client' | 'daemon';
  /** Whether they can work together. Versions can if only their last number differs. */
  compatible: boolean;
}

/** `part` is the part of a build that the client is made of. */
export function compareBuilds(
  client: Build,
  daemon: Build,
  part: 'programId' | 'appId',
): Mismatch | undefined {
  const byVersion = client.version.localeCompare(daemon.version, 'en', { numeric: true });
  if (byVersion === 0 && client[part] === daemon[part]) return undefined;
  const isClientOlder = (byVersion || client.builtAt - daemon.builtAt) < 0;
  const series = ({ version }: Build): string => version.split('.', 2).join('.');
  return {
    client,
    daemon,
    older: isClientOlder ? 'client' : 'daemon',
    compatible: series(client) === series(daemon),
  };
}

/** Gives a sentence such as "This app (Reins 0.2.0) is older than your computer (Reins 0.3.0)." */
export function describeMismatch(
  { client, daemon, older }: Mismatch,
  names: { client: string; daemon: string },
): string {
  const age = older === 'client' ? 'older' : 'newer';
  if (client.version === daemon.version) {
    const build = older === 'client' ? 'an older build' : 'a newer build';
    return `${names.client} has ${build} of Reins ${client.version} than ${names.daemon}.`;
  }
  return `${names.client} (Reins ${client.version}) is ${age} than ${names.daemon} (Reins ${daemon.version}).`;
}
