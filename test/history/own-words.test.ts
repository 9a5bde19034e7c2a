// What a person wrote is shown whole, however much it looks like an engine's own markup.
import { expect } from 'vitest';
import { gate, run, say } from '../../scripted/model.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test, type World } from '../world.ts';
import { fixture, install } from './recordings.ts';
import { firstListed } from './terminal.ts';
import { InteractiveTerminal } from './tmux.ts';

const LOOKALIKES = {
  claude: [
    '<system-reminder>What</system-reminder> and\n<pasted_content id="ab12">\nthis\n</pasted_content id="ab12">',
    '<channel source="feed">News</channel>',
  ],
  codex: ['# Bug\nThe cart is empty.\n## My request for Codex:\nFix it'],
};

async function messagesOf({ client }: World, { sessionId }: { sessionId: string }) {
  const rows = await TestSession.rowsOf(client, { sessionId });
  return rows.filter(({ kind }) => kind === 'user').map(({ text }) => text);
}

test('tags that are typed or pasted in Claude’s terminal stay in the message', async ({
  world,
}) => {
  const typed = [
    '<system-reminder>What is this</system-reminder> for?',
    '<bash-input> is in my log',
    '<task-notification> is there too',
    '[Request interrupted by user] was the last line',
  ];
  const pasted = '<pasted_content id="ab12">\nline two\n</pasted_content id="ab12">\n\nline five';
  const queued = '<ide_selection>This</ide_selection> as well';
  const terminal = await InteractiveTerminal.open(world, 'claude');
  for (const [index, text] of [...typed, pasted].entries()) {
    await terminal.enter(text);
    await terminal.records(`"turnIndex":${index + 1}`);
    await terminal.answers('for shortcuts');
  }
  const held = gate();
  await terminal.enter(world.model.script('Look around', [held, run('ls')], [say('Seen.')]));
  await held.reached;
  await terminal.enter(queued);
  await terminal.records('"enqueue"');
  held.open();
  await terminal.records('queued_command');

  await world.start();
  const session = await firstListed(world);
  expect(await messagesOf(world, session)).toEqual([...typed, pasted, 'Look around', queued]);
});

test.for(ENGINES)(
  'a fork of %s shows tags that were sent from Reins',
  async (engine, { world }) => {
    const sent = LOOKALIKES[engine];
    const { sessionId } = await world.session(engine);
    for (const text of sent) await world.cli('send', sessionId, text, '--wait');
    const [fork] = (await world.cli('fork', sessionId, '--json')).json;
    expect(await messagesOf(world, fork)).toEqual(sent);
  },
);

test('comments written in Codex’s app stay in the message, without its other context', async ({
  world,
}) => {
  const comments = '# Diff comments:\n\n## User Comment 1\nFile: cart.js\nComment:\nRound this';
  const heading = '## My request for Codex:';
  const added = JSON.stringify(`${comments}\n\n${heading}`).slice(1, -1);
  const { id } = install(
    world,
    'codex',
    String(fixture('codex/editor')).replaceAll(heading, added),
  );
  await world.start();
  const [message] = await TestSession.rowsOf(world.client, { sessionId: id });
  expect(message).toMatchObject({
    text: `${comments}\n\nExplain this`,
    context: [{ name: 'cart.js' }, { name: 'Open tabs' }],
  });
});

test('an export does not give another agent’s message as the person’s own', async ({ world }) => {
  const relayed = '<teammate-message teammate_id=\\"tester\\">All green</teammate-message>';
  const text = String(fixture('claude/editor')).replaceAll('"Explain this"', `"${relayed}"`);
  const { id } = install(world, 'claude', text);
  await world.start();
  await world.call('session.list', {});
  expect((await world.cli('export', id)).stdout).toContain('## tester\n\n> All green');
});
