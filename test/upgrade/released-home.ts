// A home with one of everything in it, made by the released Reins through its command line and app.
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { gate, say, write } from '../../scripted/model.ts';
import { standInForOpenAi } from '../accounts/services.ts';
import { askedCommand, eventually } from '../control/steps.ts';
import { TestRelay } from '../remote/remote-world.ts';
import { repository } from '../workbench/repository.ts';
import { ENGINES, type World } from '../world.ts';
import { ReleasedApp } from './released-app.ts';
import type { Released } from './released.ts';

export const keyOf = (engine: string) => `sk-released-${engine}`;

export type ReleasedHome = Awaited<ReturnType<typeof makeReleasedHome>>;

/** Leaves the released daemon and relay stopped, and every browser tab closed. */
export async function makeReleasedHome(world: World, released: Released, browser: Browser) {
  await standInForOpenAi(world);
  const git = repository(world, { 'README.md': 'A project\n' });
  const link = await released.start();

  const sessions = { codex: undefined, claude: undefined };
  for (const engine of ENGINES) sessions[engine] = await makeSessions(world, released, engine, git);

  const relay = await new TestRelay(world, { bin: released.bin }).start();
  const [invited] = await relay.cli('invite', '--url', relay.url);
  await released.json('remote', 'on', invited.link);
  const pairingLink = async () => (await released.json('pair'))[0].link;
  await released.json('join', await pairingLink(), '--name', 'laptop');

  const desk = await ReleasedApp.signIn(world, browser, link);
  const phone = await ReleasedApp.pair(world, browser, await pairingLink());
  const browsers = {
    desk: await openChat(released, desk, 'desk'),
    phone: await openChat(released, phone, 'phone'),
  };

  const listed = await released.json('ls');
  const rows = new Map<string, object[]>();
  for (const { sessionId } of listed)
    rows.set(sessionId, await released.json('rows', sessionId, '--all', '--full'));
  const devices = await released.json('devices');

  await released.stop();
  await leaveUnsent(desk, 'desk');
  await leaveUnsent(phone, 'phone');
  await relay.stop();
  return { world, git, sessions, relay, browsers, before: { listed, rows, devices } };
}

async function makeSessions(
  world: World,
  released: Released,
  engine: string,
  git: (...args: string[]) => string,
) {
  const { script } = world.model;
  const create = async (...options: string[]) =>
    (await released.json('new', '--engine', engine, ...options))[0];
  const turn = async ({ sessionId }, text: string) =>
    (await released.json('send', sessionId, text, '--wait'))[0];

  // This session's turn was stopped while two messages waited.
  const held = await create();
  const stopped = gate();
  await released.json(
    'send',
    held.sessionId,
    script(`Long ${engine} task`, [stopped, say('Late.')]),
  );
  await stopped.reached;
  for (const text of ['First in line', 'Second in line'])
    await released.json('send', held.sessionId, text, '--queue');
  await released.json('stop', held.sessionId);
  stopped.open();

  // This one's command was allowed for good.
  const ruled = await create();
  const allowed = askedCommand(world, `allowed-${engine}`);
  await released.json('send', ruled.sessionId, script(`Ask ${engine}`, [allowed.step]));
  const { approvalId } = await eventually(async () => (await released.json('approvals'))[0]);
  await released.json('approve', approvalId, '--always');
  await released.json('wait', ruled.sessionId);

  // This one runs under an account with a key.
  const account = ['accounts', 'add', `Work ${engine}`, '--engine', engine, '--key'];
  await released.cli(...account, { stdin: keyOf(engine) });
  const paid = await create('--account', `Work ${engine}`);
  await turn(paid, `Paid by ${engine} key`);

  await released.call('project.setUp', { cwd: world.project, command: 'echo prepared' });
  const worktree = await create('--worktree');
  await turn(worktree, 'Hello from a worktree');

  // The second of this one's two turns was rewound.
  const folder = join(world.home, `project-of-${engine}`);
  git('clone', '--quiet', '.', folder);
  const rewound = await create('--cwd', folder);
  const [first, second] = [
    await turn(rewound, script('Write one', [write('one.txt', 'one\n')], [say('Wrote one.')])),
    await turn(rewound, script('Write two', [write('two.txt', 'two\n')], [say('Wrote two.')])),
  ];
  await released.json('rewind', rewound.sessionId, second.operationId);

  return {
    held,
    ruled,
    allowed,
    paid,
    worktree,
    rewound: { ...rewound, firstRow: first.operationId },
  };
}

async function openChat(released: Released, app: ReleasedApp, name: string) {
  const [{ sessionId }] = await released.json('new', '--engine', 'codex');
  await released.json('send', sessionId, `Chat of the ${name}`, '--wait');
  await app.openSession(`Chat of the ${name}`);
  return { sessionId, url: app.page.url(), context: app.page.context() };
}

async function leaveUnsent(app: ReleasedApp, name: string) {
  await app.sendOffline(`Unsent on the ${name}`);
  await app.draft(`Draft on the ${name}`, 'notes.txt');
  await app.page.close();
}
