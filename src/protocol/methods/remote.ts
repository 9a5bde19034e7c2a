import * as z from 'zod';
import {
  DeviceName,
  GuestRole,
  Invitation,
  PushTarget,
  RemoteDevice,
  RemoteStatus,
  Self,
} from '../devices.ts';
import { Usage } from '../relay.ts';
import { InSession, mutation, Nothing, query } from './declare.ts';

const Address = z.string().max(2000);
const OfDevice = z.strictObject({ deviceId: z.string() });
const RelayAccount = z.object({
  usage: Usage,
  computers: z.array(
    z.object({ computerId: z.string(), lastSeen: z.number(), isThis: z.boolean() }),
  ),
});

export const remoteMethods = {
  'remote.status': query({
    does: 'Says whether remote access is on, and through which relay.',
    needs: 'host',
    params: Nothing,
    result: RemoteStatus,
  }),
  'remote.on': mutation({
    does: "Switches remote access on: with a relay's invite, with a relay of its own behind a tunnel, or as it was.",
    needs: 'host',
    params: z.strictObject({
      link: Address.optional(),
      own: z.strictObject({ url: Address, port: z.int().min(1).max(65_535).optional() }).optional(),
      app: Address.optional(),
      /** Devices know only the old relay, so a change needs this if there are any. */
      unpair: z.boolean().optional(),
    }),
    result: RemoteStatus.extend({ recoveryLink: z.string().optional() }),
  }),
  'remote.off': mutation({
    does: 'Cuts every remote device off. They stay paired.',
    needs: 'host',
    params: Nothing,
    result: RemoteStatus,
  }),
  'remote.account': query({
    does: 'Asks the relay for the plan, its use and the computers of this account.',
    needs: 'host',
    params: Nothing,
    result: RelayAccount,
  }),
  'remote.invite': mutation({
    does: 'Makes a link that adds another computer to this account.',
    needs: 'host',
    params: Nothing,
    result: z.object({ link: z.string() }),
  }),
  'remote.forget': mutation({
    does: 'Removes a lost computer from this account.',
    needs: 'host',
    params: z.strictObject({
      computerId: z.string().regex(/^[\w-]{43}$/, 'must be the id of a computer'),
    }),
    result: Nothing,
  }),
  'device.pair': mutation({
    does: 'Makes a link that pairs one device of your own, within ten minutes.',
    needs: 'host',
    params: Nothing,
    result: Invitation,
  }),
  'session.share': mutation({
    does: 'Makes a link that admits one guest to one session. Link and access end together, by default after a day.',
    needs: 'host',
    params: InSession.extend({
      role: GuestRole,
      seconds: z
        .int()
        .min(1)
        .max(365 * 86_400, 'a share can last a year at most')
        .optional(),
    }),
    result: Invitation,
  }),
  'device.introduce': mutation({
    does: 'Spends the link that this connection was made with, which ends the connection.',
    needs: 'join',
    sessionless: true,
    params: z.strictObject({ name: DeviceName }),
    result: Nothing,
  }),
  'device.self': query({
    does: 'Says what the caller is, and may do.',
    needs: 'view',
    sessionless: true,
    params: Nothing,
    result: Self,
  }),
  'device.leave': mutation({
    does: 'Revokes the caller, which ends the connection.',
    needs: 'view',
    sessionless: true,
    params: Nothing,
    result: Nothing,
  }),
  'device.list': query({
    does: 'Lists paired devices and guests, and the links that are still open.',
    needs: 'host',
    params: Nothing,
    result: z.object({ devices: z.array(RemoteDevice), links: z.array(RemoteDevice) }),
  }),
  'device.change': mutation({
    does: 'Renames a device, or allows or forbids it the terminal.',
    needs: 'host',
    params: OfDevice.extend({ name: DeviceName.optional(), terminal: z.boolean().optional() }),
    result: Nothing,
  }),
  'device.revoke': mutation({
    does: 'Cuts a device or guest off at once and for good, or withdraws a link.',
    needs: 'host',
    params: OfDevice,
    result: OfDevice,
  }),
  'device.push': mutation({
    does: "Sets where the caller's notifications are pushed to, or ends them.",
    needs: 'own',
    params: z.strictObject({ target: PushTarget.nullable() }),
    result: Nothing,
  }),
} as const;
