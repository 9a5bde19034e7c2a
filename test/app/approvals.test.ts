import { expect } from 'vitest';
import { ask, askLater, plan, run, say, subagent } from '../../scripted/model.ts';
import { ENGINES } from '../world.ts';
import { test } from './app.ts';

test('typing answers no approval, a number in the card does, and hidden characters show', async ({
  app,
  world,
}) => {
  const { page, approval } = app;
  await app.openSession();
  await app.send(
    world.model.script('Go', [run('echo safe\u202Etxt', { escalate: true })], [say('Left it.')]),
  );
  await approval.locator('pre mark', { hasText: 'U+202E' }).waitFor();

  await page.keyboard.type('123');
  expect(await app.composer.inputValue()).toBe('123');
  await app.composer.clear();
  await page.keyboard.press('ControlOrMeta+.');
  await page.keyboard.press(
    (await approval.getByRole('button', { name: 'No', exact: true }).getAttribute('data-key')) ??
      '',
  );
  await app.row('command').getByText('declined', { exact: true }).waitFor();
});

test('“Always” saves the rule it shows, and Settings revokes it', async ({ app, world }) => {
  await app.openSession();
  await app.send(
    world.model.script('Go', [run('touch made', { escalate: true })], [say('Made it.')]),
  );
  const rule = await app.approval.locator('code').innerText();
  await app.approval.getByRole('button', { name: 'Always' }).click();
  await app.answered('Made it.');

  await app.page.getByRole('button', { name: 'Settings' }).click();
  const settings = app.page.getByRole('dialog');
  await settings.getByText(rule, { exact: true }).waitFor();
  await settings.getByRole('button', { name: 'Revoke' }).click();
  await settings.getByText('Nothing yet.').waitFor();
});

test.for(ENGINES)(
  '%s: a question is answered and a plan accepted',
  async (engine, { app, world }) => {
    const { approval } = app;
    await app.openSession({ engine, level: 'read-only' });
    const prompt = world.model.script(
      'Plan it',
      [ask({ question: 'Which store?', options: ['SQLite', 'Postgres'] })],
      [plan('## Steps\n\n1. Add the table')],
    );
    // Claude plans at this level by itself.
    await app.send(engine === 'codex' ? `/plan ${prompt}` : prompt);
    await approval.getByRole('radio', { name: 'Postgres' }).check();
    await approval.getByRole('button', { name: 'Answer' }).click();
    await approval.getByRole('heading', { name: 'Steps' }).waitFor();
    expect(world.model.requests.at(-1)?.toolResults.join()).toContain('Postgres');
    await app.row('question').getByText('Postgres').waitFor();

    await approval.getByRole('button', { name: 'Go ahead' }).click();
    await app.row('plan').getByText('Accepted').waitFor();
  },
);

test('a question that does not block is answered in its row', async ({ app, world }) => {
  await app.openSession({ engine: 'codex' });
  const question = { question: 'Tabs or spaces?', options: ['Tabs', 'Spaces'] };
  await app.send(world.model.script('Format', [askLater(question)], [say('Formatted.')]));
  await app.answered('Formatted.');

  await app.row('question').getByRole('textbox').fill('Neither');
  await app.row('question').getByRole('button', { name: 'Answer' }).click();
  await app.answered('Neither');
  await app.row('question').getByRole('definition').getByText('Neither').waitFor();
});

test('several approvals wait side by side, and losing the race for one is told', async ({
  app,
  world,
}) => {
  const answers = await app.holdCalls('approval.answer');
  const session = await app.openSession();
  const tasks = ['one', 'two'].map((name) =>
    world.model.script(`Make ${name}`, [run(`touch ${name}`, { escalate: true })]),
  );
  await app.send(
    world.model.script('Go', ...tasks.map((task) => [subagent(task, { background: true })])),
  );
  await app.page.getByRole('list', { name: 'Also waiting' }).waitFor();
  await app.approval.getByText('Asked by').waitFor();

  await app.approval.getByRole('button', { name: 'Allow once' }).click();
  await answers.asked;
  await session.answer(await session.approval(), { choice: 'no' });
  answers.release();
  await app.page.getByRole('alert').getByText('already declined').waitFor();
  await app.approval.getByRole('button', { name: 'Allow once' }).click();
  await app.approval.waitFor({ state: 'detached' });
});
