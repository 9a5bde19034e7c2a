import { expect } from 'vitest';
import * as z from 'zod';
import { gate, plan, say } from '../../scripted/model.ts';
import { absences } from '../../src/client/remote.ts';
import { methods } from '../../src/protocol/methods.ts';
import { askedCommand } from '../control/steps.ts';
import { TestSession } from '../session.ts';
import { test, type World } from '../world.ts';
import { offlineBecause, paired, relayFor } from './remote-world.ts';

/** Written out, so that a new or changed method opens nothing to guests unnoticed. */
const VIEWER = `daemon.hello daemon.status device.self engine.list session.list session.detail outbox.get approval.list approval.log
  image.read timeline.page timeline.row timeline.body timeline.watch timeline.renew timeline.release`;
const MEMBER = `${VIEWER} message.send session.stop task.stop question.answer
  outbox.edit outbox.move outbox.sendNow outbox.remove outbox.resend outbox.resume`;
const ALLOWED = { viewer: VIEWER, member: MEMBER, approver: `${MEMBER} approval.answer` };

async function guestOf(world: World, session: TestSession, role: string, seconds?: number) {
  return paired(world, role, (await session.call('session.share', { role, seconds })).link);
}

/** A session with an open approval and a queued message, and their ids. */
async function busySession(world: World, name: string) {
  const session = await world.session('codex');
  await session.send(world.model.script(`Work on ${name}`, [askedCommand(world, name).step]));
  const { approvalId } = await session.approval();
  const { queueId } = await session.send('Later', { queue: true });
  return {
    session,
    ids: { sessionId: session.sessionId, sessionIds: [session.sessionId], approvalId, queueId },
  };
}

/** The least parameters that a method takes, and whichever of these ids it knows. */
function paramsFor(schema, ids: object) {
  const values = {
    ...ids,
    operationId: crypto.randomUUID(),
    lease: 1,
    part: 'text',
    choice: 'once',
    before: null,
    answers: [],
  };
  const shape = (schema.options?.[0] ?? schema).shape;
  const needed = Object.keys(shape).filter(
    (name) => name in ids || !z.safeParse(shape[name], undefined).success,
  );
  return Object.fromEntries(needed.map((name) => [name, name in values ? values[name] : 'x']));
}

test.for(Object.keys(ALLOWED))('every method and event, for a %s', async (role, { world }) => {
  await relayFor(world);
  const [shared, secret] = [await busySession(world, 'shared'), await busySession(world, 'secret')];
  const { client } = await guestOf(world, shared.session, role);
  const heard = [];
  client.onEvent((event) => heard.push(event));
  await client.call('session.list', { watch: true });

  const reached = { shared: [], secret: [] };
  for (const [name, { ids }] of Object.entries({ secret, shared })) {
    for (const [method, { params }] of Object.entries(methods)) {
      // It would end this very test.
      if (method === 'device.leave') continue;
      const given = paramsFor(params, ids);
      const outcome = await client.call(method, given).catch((error) => error);
      heard.push(outcome);
      expect(outcome.code, method).not.toBe('invalid-params');
      const namesAnId = Object.keys(given).some((key) => key in ids);
      if (outcome.code !== 'forbidden' && (name === 'shared' || namesAnId))
        reached[name].push(method);
    }
  }
  expect(reached.secret).toEqual([]);
  expect(new Set(reached.shared)).toEqual(new Set(ALLOWED[role].split(/\s+/)));
  heard.push(await client.call('approval.list', {}), await client.call('session.list', {}));

  // Whatever makes an event, in the other session and on the computer.
  await secret.session.answer(await secret.session.approval());
  await secret.session.rest();
  await secret.session.call('session.delete');
  await paired(world);
  await shared.session.call('session.organize', { title: 'Renamed' });
  await expect
    .poll(() => heard.at(-1))
    .toMatchObject({ method: 'session.changed', params: { title: 'Renamed' } });
  expect(JSON.stringify(heard)).not.toMatch(new RegExp(`secret|${secret.ids.sessionId}`));
  const ofItsSession = new Set(['session.changed', 'session.detail', 'timeline.change', undefined]);
  expect(new Set(heard.map(({ method }) => method)).difference(ofItsSession)).toEqual(new Set());
});

test('an approver saves no rule, runs no command and accepts no plan, so the level stays', async ({
  world,
}) => {
  await relayFor(world);
  const owner = await world.session('claude', { level: 'read-only' });
  const guest = new TestSession(await guestOf(world, owner, 'approver'), owner.sessionId);
  await guest.send(world.model.script('Plan it', [plan('The plan')], [say('Very well.')]));
  const approval = await guest.approval();
  await expect(guest.send(' /config model=haiku')).rejects.toThrow(
    'Only the owner can run commands',
  );
  await expect(guest.answer(approval, { choice: 'always' })).rejects.toThrow(
    'Only the owner can save',
  );
  await expect(guest.answer(approval)).rejects.toThrow('Only the owner can accept');
  await guest.answer(approval, { choice: 'no' });
  expect((await owner.rest()).session.level).toBe('read-only');
  expect((await owner.rows())[0]).toMatchObject({ text: 'Plan it', by: 'approver (guest)' });
});

test('expiry, revocation and deleting the session each cut a guest off at once', async ({
  world,
}) => {
  await relayFor(world);
  const session = await world.session('codex');
  await session.send(world.model.script('Talk', [say(['On and ', gate()])]));
  const [brief, revoked, last] = [
    await guestOf(world, session, 'viewer', 5),
    await guestOf(world, session, 'member'),
    await guestOf(world, session, 'approver'),
  ];
  for (const guest of [revoked, last])
    await new TestSession(guest, session.sessionId).until(Boolean);
  await session.until(({ present }) => present?.length === 3);

  await world.call('device.revoke', { deviceId: revoked.deviceId });
  await session.until(({ present }) => present?.join() === 'Owner,approver (guest)');
  await offlineBecause(brief.client, absences.stranger);
  await session.call('session.delete');
  await offlineBecause(last.client, absences.stranger);
});
