import { pushTarget, tellComputers } from './push.ts';

/** On a remote device, the app opens offline and takes pushes. */
export async function install(): Promise<void> {
  if (pushTarget.get()) tellComputers();
  // Without it a browser may clear the keys and unsent messages of a site that is not in use.
  void navigator.storage?.persist?.();
  // A native shell carries the files itself, and has no service worker.
  navigator.serviceWorker?.addEventListener('message', ({ data }) => {
    if (data) location.assign(String(data));
  });
  await navigator.serviceWorker?.register('/service-worker.js');
}
