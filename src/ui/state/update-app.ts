/** Loads another build of the app, when the daemon has one and this page's host serves it. */
import { until } from '../../client/store.ts';
import { THIS_BUILD, type Mismatch } from '../../client/versions.ts';
import type { Build } from '../../protocol/builds.ts';
import { untilAllSaved } from '../storage/unsaved.ts';
import { offeredLink } from './sign-in.ts';

const LAST_UPDATE_KEY = 'reins.last-update';

/** Resolves if there is nothing better to load. The person is then told which side to update. */
export async function updateApp({ older, daemon }: Mismatch): Promise<void> {
  const response = await fetch('/build.json', { cache: 'no-store' });
  const served = (await response.json()) as Build;
  if (served.appId === THIS_BUILD.appId) return;
  if (older === 'daemon' && served.appId !== daemon.appId) return;

  // A cache on the way may go on serving the old page, so each update is tried only once.
  const update = `${THIS_BUILD.appId} to ${served.appId}`;
  if (sessionStorage.getItem(LAST_UPDATE_KEY) === update) return;
  await updateOfflineCopy();
  // A pairing link is no longer in the address, so a reload would lose it too.
  await until(offeredLink, (link) => link === undefined);
  await untilAllSaved();
  sessionStorage.setItem(LAST_UPDATE_KEY, update);
  location.reload();
}

/** On a phone the service worker serves the page, so it must have the new files first. */
async function updateOfflineCopy(): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration();
  await registration?.update();
  const worker = registration?.installing ?? registration?.waiting ?? registration?.active;
  while (worker && worker.state !== 'activated') {
    if (worker.state === 'redundant') throw new Error('The new app could not be stored.');
    await new Promise((changed) => worker.addEventListener('statechange', changed, { once: true }));
  }
}
