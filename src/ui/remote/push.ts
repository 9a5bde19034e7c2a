import { fromBase64, toBase64 } from '../../channel/bytes.ts';
import type { PushTarget } from '../../protocol/devices.ts';
import { computerOf } from '../state/computers.ts';
import { daemons } from '../state/daemon.ts';
import { preference } from '../state/preferences.ts';

export const pushTarget = preference<PushTarget | null>('push', null);

/** Now, and for each computer as soon as it is within reach. */
export function tellComputers(): void {
  for (const { key, connection } of daemons) {
    if (!computerOf(key)?.grant.includes('own')) continue;
    connection.call('device.push', { target: pushTarget.get() }).catch(() => undefined);
  }
}

export async function switchPush(on: boolean): Promise<void> {
  if (on && !('PushManager' in globalThis)) {
    throw new Error(
      'This browser has no push. On an iPhone, add Reins to the Home Screen, and pair it there.',
    );
  }
  if (on && (await Notification.requestPermission()) !== 'granted') {
    throw new Error(
      'Notifications are blocked. Allow them for this site in the browser’s settings.',
    );
  }
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
  pushTarget.set(on ? await subscribe(pushManager) : null);
  tellComputers();
}

async function subscribe(pushManager: PushManager): Promise<PushTarget> {
  const pair = await crypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, [
    'sign',
  ]);
  const publicKey = toBase64(new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey)));
  const { d: privateKey = '' } = await crypto.subtle.exportKey('jwk', pair.privateKey);
  const subscription = await pushManager.subscribe({
    userVisibleOnly: true,
    applicationServerKey: fromBase64(publicKey),
  });
  const { p256dh = '', auth = '' } = subscription.toJSON().keys ?? {};
  return {
    endpoint: subscription.endpoint,
    keys: { p256dh, auth },
    vapid: { publicKey, privateKey },
  };
}
