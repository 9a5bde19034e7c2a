import { logFailure } from '../../platform/log.ts';
import type { Notification, PushTarget } from '../../protocol/devices.ts';
import type { Devices } from '../devices/devices.ts';

const KEPT_SECONDS = 6 * 3600;
const TIMEOUT_MS = 15_000;

/** Web Push, straight from the daemon. The push service sees that something was sent, and not what. */
export function pushToAll(
  devices: Devices,
  notification: Notification & { computer: string },
  relay: string,
): void {
  async function pushTo(deviceId: string): Promise<void> {
    const target = await devices.pushTarget(deviceId);
    if (!target) return;
    const { ok, status } = await send(target, notification, relay);
    // The browser has ended this subscription.
    if (status === 404 || status === 410) devices.setPush(deviceId, null);
    else if (!ok) throw new Error(`its push service answered ${status}`);
  }
  for (const { deviceId, name } of devices.all())
    pushTo(deviceId).catch(logFailure('A device was not notified', { device: name }));
}

async function send(
  { vapid, ...subscription }: PushTarget,
  payload: object,
  relay: string,
): Promise<Response> {
  const { generateRequestDetails } = await import('web-push');
  const { headers, body } = generateRequestDetails(subscription, JSON.stringify(payload), {
    // A push service wants a contact address, and takes only https or mail.
    vapidDetails: { ...vapid, subject: relay.replace(/^http:/, 'https:') },
    TTL: KEPT_SECONDS,
    urgency: 'high',
  });
  return fetch(subscription.endpoint, {
    method: 'POST',
    headers,
    body,
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}
