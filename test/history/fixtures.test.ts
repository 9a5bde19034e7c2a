// What Reins shows of each recording in ./fixtures. ./recorder holds what the person did.
import { expect } from 'vitest';
import { PICTURE } from '../../scripted/picture.ts';
import { TestSession } from '../session.ts';
import { test, type World } from '../world.ts';
import { fixture, install } from './recordings.ts';

const containing = (text: string) => expect.stringContaining(text);
const images = [{ mediaType: 'image/png' }];
const user = (text: string, more = {}) => ({ kind: 'user', text, ...more });
const answer = (text?: string) => ({ kind: 'assistant', ...(text && { text }) });
const notice = (topic: string, text = '') => ({ kind: 'notice', topic, text: containing(text) });
const edit = (path: string, status: string, more = {}) => ({
  kind: 'edit',
  status,
  files: [{ path: containing(path) }],
  ...more,
});
const killedTwice = [
  user('First try'),
  notice('interrupted'),
  user('Second try'),
  notice('interrupted'),
];

const ROWS = {
  'claude/pasted': [
    user('/model haiku'),
    user('line one\nline two\nline three\nline four\nline five'),
    answer(),
  ],
  'claude/editor': [
    user('Explain this', {
      context: [
        { kind: 'file', name: '/home/person/project/cart.js' },
        { kind: 'selection', name: '/home/person/project/cart.js:3-4' },
      ],
    }),
    answer(),
  ],
  'claude/commands': [
    user('Hello'),
    answer(),
    { kind: 'command', command: 'ls "<missing>"', output: containing("access '<missing>'") },
    answer(),
    user('/compact'),
    notice('compacted'),
    user('/context'),
    notice('info', 'Context usage'),
    user('/rename Better name'),
    notice('info', 'renamed'),
  ],
  'claude/declined': [
    user('Pack it'),
    { kind: 'command', status: 'declined' },
    notice('stopped'),
    user('Write it'),
    edit('a.txt', 'declined', { decision: { choice: 'no', reason: 'Use another name' } }),
    answer(),
    user('Ask me'),
    { kind: 'question', status: 'declined' },
    notice('stopped'),
    user('Wait'),
    { kind: 'command', status: 'interrupted' },
    notice('stopped'),
  ],
  'claude/retried': [user('Go'), notice('error', 'Try 2 of'), answer('Recovered.')],
  'claude/limit': [user('Go on'), notice('error', 'usage limit')],
  'claude/hooks': [
    user('List'),
    { kind: 'command' },
    notice('error', 'Broken hook'),
    answer('Listed.'),
    notice('error', 'No secrets'),
  ],
  'claude/killed': killedTwice,
  'claude/tools': [
    user('Use tools'),
    { kind: 'tool', name: 'sample.draw', images },
    { kind: 'subagent', status: 'done', output: 'There are three.' },
    answer('All used.'),
    notice('info', 'Run the tests first'),
    answer(),
    answer(),
  ],
  'codex/image': [
    user('What is this?', { images }),
    { kind: 'tool', name: 'View', path: '/home/person/project/pic.png', images },
    answer('Blue.'),
  ],
  'codex/editor': [
    user('Explain this', { context: [{ kind: 'file', name: 'cart.js' }, { name: 'Open tabs' }] }),
    answer(),
  ],
  'codex/commands': [
    user('Hello'),
    answer(),
    { kind: 'command', command: 'ls missing', exitCode: 2 },
    notice('compacted'),
    notice('info', 'Review started: Check the cart'),
    user('Check the cart'),
    notice('info', 'Review finished'),
    answer(),
  ],
  'codex/declined': [
    user('Patch it'),
    edit('cart.js', 'failed', { output: containing('Failed to find expected lines') }),
    answer(),
    user('Break it'),
    { kind: 'tool', name: 'Script', status: 'failed', output: containing('ReferenceError') },
    answer(),
    user('Pack it'),
    { kind: 'command', status: 'declined' },
    notice('stopped'),
    user('Write outside'),
    edit('outside.txt', 'declined'),
    notice('stopped'),
  ],
  'codex/declined-direct': [
    user('Patch it'),
    edit('cart.js', 'failed'),
    answer(),
    user('Pack it'),
    { kind: 'command', status: 'declined' },
    notice('stopped'),
  ],
  'codex/limit': [user('Go on'), notice('error', 'usage limit')],
  'codex/killed': killedTwice,
  'codex/tools': [
    user('Use tools'),
    { kind: 'tool', name: 'sample.draw', images },
    { kind: 'tool', name: 'Wait', argument: '10 ms' },
    { kind: 'subagent', status: 'done', output: 'There are three.' },
    answer('All used.'),
    notice('info', 'Run the tests first'),
    answer(),
  ],
};

async function installed(world: World, name: string) {
  const { id } = install(world, name.split('/')[0], fixture(name));
  if (!world.daemon) await world.start();
  await expect
    .poll(async () => (await world.call('session.list', {})).sessions)
    .toContainEqual(expect.objectContaining({ sessionId: id }));
  return id;
}

test('each recording shows what happened in its terminal', async ({ world }) => {
  for (const [name, expected] of Object.entries(ROWS)) {
    const { json } = await world.cli('rows', await installed(world, name), '--full', '--json');
    expect.soft(json, name).toMatchObject(expected);
  }
});

test('an attached picture is shown although its file is gone', async ({ world }) => {
  const sessionId = await installed(world, 'codex/image');
  const [message] = await TestSession.rowsOf(world.client, { sessionId });
  const { imageId } = message.images[0];
  expect(await world.call('image.read', { sessionId, imageId })).toMatchObject({ data: PICTURE });
});

test.for(['claude', 'codex'])(
  'a subagent of %s whose own file is absent shows its answer',
  async (engine, { world }) => {
    const sessionId = await installed(world, `${engine}/tools`);
    const rows = await TestSession.rowsOf(world.client, { sessionId });
    const subagent = rows.find(({ kind }) => kind === 'subagent').id;
    expect(await TestSession.rowsOf(world.client, { sessionId, subagent })).toMatchObject([
      answer('There are three.'),
    ]);
  },
);

test('the command line and the export name context, pictures and what was declined', async ({
  world,
}) => {
  const print = async (command: string, name: string) =>
    (await world.cli(command, await installed(world, name))).stdout;
  for (const command of ['rows', 'export']) {
    expect(await print(command, 'claude/editor')).toContain('cart.js:3-4');
    expect(await print(command, 'codex/tools')).toMatch(/image/i);
  }
  const exported = await print('export', 'claude/declined');
  expect(exported).toContain('**Declined**\n\n```sh\nnpm pack');
  expect(exported).toContain('Use another name');
});
