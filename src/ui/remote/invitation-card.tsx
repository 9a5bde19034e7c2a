import { encodeQR } from 'qr';
import type { ReactNode } from 'react';
import type { Invitation } from '../../protocol/devices.ts';
import { Copyable } from '../controls/copyable.tsx';
import { useRemote } from './use-remote.ts';

/** Shows a link for as long as it is open. */
export function InvitationCard({
  invitation: { link, deviceId, expires },
}: {
  invitation: Invitation;
}): ReactNode {
  const { app } = useRemote('remote.status') ?? {};
  if (!useRemote('device.list')?.links.some((one) => one.deviceId === deviceId)) return null;
  const code = `data:image/svg+xml,${encodeURIComponent(encodeQR(link, 'svg', { ecc: 'low', border: 3 }))}`;
  return (
    <div className="flex items-center gap-4 max-md:flex-col">
      <img
        alt="The link as a QR code"
        src={code}
        className="size-52 shrink-0 rounded-lg bg-[#fff]"
      />
      <div className="flex w-full min-w-0 flex-col gap-2 text-sm text-muted">
        <p>
          Scan it with the phone’s camera, or send the link. It works once, until{' '}
          {new Date(expires).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })}.
        </p>
        <Copyable label="link" text={link} oneLine />
        <p className="wrap-anywhere">
          {app
            ? `The app comes from ${app}. That server is trusted with all that the device sees.`
            : 'This relay serves no app. Scan or paste the link inside a Reins app.'}
        </p>
      </div>
    </div>
  );
}
