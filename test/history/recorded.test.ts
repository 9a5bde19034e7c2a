// Checks that hold for any real transcript: the project's own recordings, and those in the folder
// that REINS_RECORDINGS names, which are read in place and are no part of this project.
import { describe, expect } from 'vitest';
import { pick, seeded, SEED } from '../crash/random.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import { padded, readAsItGrows } from './reading.ts';
import { FIXTURES, install, recordingsIn } from './recordings.ts';

const OUTSIDE = process.env.REINS_RECORDINGS;

function recordings(engine: string, folders: (string | undefined)[]) {
  return folders
    .filter(Boolean)
    .flatMap((folder) => recordingsIn(folder, engine))
    .map(({ name, bytes }) => {
      const lines = bytes.toString().split('\n').filter(Boolean);
      return { name, bytes, lines: lines.map((line) => JSON.parse(line)) };
    });
}

/** Markup that an engine or an editor wraps around a person's words or a tool's result. */
const WRAPPER = /<\/?(pasted_content|ide_\w+|command-\w+|bash-\w+|system-reminder|task.\w+)\b/;

/** The line by which a row is shown. */
const headline = (row) => row.text ?? row.command ?? row.title ?? row.name ?? row.kind;

const count = (items, matches: (item) => unknown) => items.filter(matches).length;

/** Taken from the files by the plainest rule for each kind, with none of the readers' code. */
const COUNTS = {
  claude(lines) {
    const blocks = (type) =>
      lines
        .filter((line) => line.type === type && !line.isApiErrorMessage)
        .flatMap(({ message }) => message.content);
    const calls = (...names) =>
      count(blocks('assistant'), ({ type, name }) => type === 'tool_use' && names.includes(name));
    const typed = lines
      .filter((line) => line.type === 'user' && !line.isMeta && !line.isCompactSummary)
      .map(({ message: { content } }) => content[0]?.text ?? content);
    const inputs = [
      ...typed,
      ...lines.map(
        (line) => line.attachment?.prompt ?? (line.subtype === 'local_command' && line.content),
      ),
    ].filter((text) => typeof text === 'string');
    return {
      user: count(inputs, (text) => /^(<command-|[^<[])/.test(text)),
      assistant: count(
        blocks('assistant'),
        ({ text }) => text?.trim() && text !== 'No response requested.',
      ),
      reasoning: count(blocks('assistant'), ({ thinking }) => thinking?.trim()),
      command: calls('Bash') + count(inputs, (text) => text.startsWith('<bash-input>')),
      edit: calls('Write', 'Edit'),
      plan: calls('ExitPlanMode'),
      question: calls('AskUserQuestion'),
      subagent: calls('Agent', 'Task'),
    };
  },
  codex(lines) {
    const events = (type) =>
      lines.filter((line) => line.type === 'event_msg' && line.payload.type === type);
    const calls = lines
      .map(({ payload }) => payload)
      .filter((payload) => payload?.type?.endsWith('_call'));
    const items = (type) =>
      count(events('item_completed'), ({ payload }) => payload.item.type === type);
    // A script's commands are known only once they have ended.
    const ended = (id) => count(lines, ({ payload }) => payload?.call_id === id) > 1;
    const escapes = count(lines, ({ payload }) =>
      payload?.content?.[0]?.text?.startsWith('<user_shell_command>'),
    );
    return {
      user: events('user_message').length + items('UserMessage'),
      assistant:
        count(events('agent_message'), ({ payload }) => payload.message.trim()) +
        items('AgentMessage'),
      reasoning: events('agent_reasoning').length,
      command:
        count(
          calls,
          ({ name, input, call_id: id }) =>
            name === 'exec_command' || (input?.includes('tools.exec_command(') && ended(id)),
        ) + escapes,
      edit: events('patch_apply_end').length,
    };
  },
};

describe.for(ENGINES)('recordings of %s', (engine) => {
  test('none shows a blank row or a wrapper, and none ends in an unanswered prompt', async ({
    world,
  }) => {
    const placed = recordings(engine, [FIXTURES, OUTSIDE]).map(({ name, bytes }) => ({
      name,
      ...install(world, engine, bytes),
    }));
    await world.start();
    const { sessions } = await world.call('session.list', {});
    for (const { title } of sessions) expect.soft(title).not.toMatch(/^(<|#|\/\w+( \w+)?$)/);
    for (const { name, id } of placed) {
      const rows = await TestSession.rowsOf(world.client, { sessionId: id });
      const lines = rows.filter(({ kind }) => kind !== 'assistant').map(headline);
      expect
        .soft(
          lines.filter((line) => !line.trim() || WRAPPER.test(line)),
          name,
        )
        .toEqual([]);
      const last = rows.at(-1);
      expect.soft(last.kind === 'user' && !last.text.startsWith('/'), name).toBe(false);
    }
  });

  test.skipIf(!OUTSIDE)(
    'each in REINS_RECORDINGS opens with the rows that its lines call for',
    async ({ world }) => {
      const placed = recordings(engine, [OUTSIDE]).map((recording) => ({
        ...recording,
        ...install(world, engine, recording.bytes),
      }));
      expect(placed.length).toBeGreaterThan(0);
      await world.start();
      const { sessions } = await world.call('session.list', {});

      for (const { name, id, lines } of placed) {
        const expected = COUNTS[engine](lines);
        const listed = sessions.find(({ engineSessionId }) => engineSessionId === id);
        expect.soft(listed, name).toMatchObject({ engine, status: 'idle' });
        if (!listed) continue;
        const rows = await TestSession.rowsOf(world.client, { sessionId: id });
        const found = Object.keys(expected).map((kind) => [
          kind,
          count(rows, (row) => row.kind === kind),
        ]);
        expect.soft(Object.fromEntries(found), name).toEqual(expected);
        expect
          .soft(
            rows.filter(({ status }) => status === 'running'),
            name,
          )
          .toEqual([]);
      }
      expect(world.log).toBe('');
    },
  );

  test('each gives the same rows from its end, from its start, and as it grows', () => {
    for (const recording of recordings(engine, [FIXTURES, OUTSIDE])) {
      const random = seeded(`${SEED} ${recording.name}`);
      const bytes = padded(recording.bytes, pick([10_000, 20_000, 30_000], random));
      const cuts = Array.from({ length: 8 }, () => Math.floor(random() * bytes.length));
      const fromStart = readAsItGrows(engine, bytes, [0, bytes.length]);
      expect(fromStart.length, recording.name).toBeGreaterThan(0);
      expect.soft(readAsItGrows(engine, bytes, [bytes.length]), recording.name).toEqual(fromStart);
      expect
        .soft(
          readAsItGrows(engine, bytes, [...cuts.toSorted((a, b) => a - b), bytes.length]),
          recording.name,
        )
        .toEqual(fromStart);
    }
  });
});
