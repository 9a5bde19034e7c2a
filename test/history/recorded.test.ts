// Other people's recordings of the real terminals. They are read in place, and are no part of this project.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { pick, seeded, SEED } from '../crash/random.ts';
import { TestSession } from '../session.ts';
import { ENGINES, test } from '../world.ts';
import { padded, readAsItGrows } from './reading.ts';

const FOLDER = process.env.REINS_RECORDINGS ?? '';

function recordings(engine: string) {
  return readdirSync(join(FOLDER, engine)).map((name) => {
    const bytes = readFileSync(join(FOLDER, engine, name));
    return {
      name,
      bytes,
      lines: bytes
        .toString()
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    };
  });
}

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

describe.skipIf(!existsSync(FOLDER)).for(ENGINES)(
  'recordings of %s (needs REINS_RECORDINGS)',
  (engine) => {
    test('each is listed, and opens with the rows that its lines call for', async ({ world }) => {
      // Several recordings are of one session, so each gets an id of its own.
      const placed = recordings(engine).map((recording) => ({
        ...recording,
        id: crypto.randomUUID(),
      }));
      for (const { id, bytes } of placed) {
        if (engine === 'codex')
          world.write(`sessions/2026/05/01/rollout-2026-05-01T10-00-00-${id}.jsonl`, bytes, {
            root: world.env.CODEX_HOME,
          });
        else
          world.write(`projects/-elsewhere/${id}.jsonl`, bytes, {
            root: world.env.CLAUDE_CONFIG_DIR,
          });
      }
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
    });

    test('each gives the same rows from its end, from its start, and as it grows', () => {
      for (const recording of recordings(engine)) {
        const random = seeded(`${SEED} ${recording.name}`);
        const bytes = padded(recording.bytes, pick([10_000, 20_000, 30_000], random));
        const cuts = Array.from({ length: 8 }, () => Math.floor(random() * bytes.length));
        const fromStart = readAsItGrows(engine, bytes, [0, bytes.length]);
        expect(fromStart.length, recording.name).toBeGreaterThan(0);
        expect
          .soft(readAsItGrows(engine, bytes, [bytes.length]), recording.name)
          .toEqual(fromStart);
        expect
          .soft(
            readAsItGrows(engine, bytes, [...cuts.toSorted((a, b) => a - b), bytes.length]),
            recording.name,
          )
          .toEqual(fromStart);
      }
    });
  },
);
