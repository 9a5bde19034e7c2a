import { mcp, say } from '../../scripted/model.ts';
import type { Approval } from '../../src/protocol/approvals.ts';
import type { World } from '../bare-world.ts';
import type { TestSession } from '../session.ts';

export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export function scriptCall(world: World, name: string, args: object) {
  return world.model.script(
    `Call ${crypto.randomUUID()}`,
    [mcp('reins', name, args)],
    [say('Called.')],
  );
}

/** Has the agent call a tool, and answers each approval alike. Gives the call's row, and what was asked. */
export async function callTool(
  world: World,
  session: TestSession,
  name: string,
  args: object = {},
  choice: 'once' | 'no' = 'once',
) {
  const asked: Approval[] = [];
  const stop = session.view.detail.subscribe(() => {
    const [approval] = session.view.detail.get()?.approvals ?? [];
    if (
      approval &&
      !asked.some(({ approvalId }) => approvalId === approval.approvalId) &&
      asked.push(approval)
    )
      void session.answer(approval, { choice });
  });
  await session.turn(scriptCall(world, name, args)).finally(stop);
  const row = (await session.rows()).findLast(({ kind }) => kind === 'tool');
  return {
    name: row?.name,
    status: row?.status,
    output: row?.output ?? '',
    asked: asked.map(({ reason }) => reason),
  };
}

export const imagesSeenBy = ({ model }: World) =>
  JSON.stringify(model.requests.at(-1).body).match(/"type":"(input_)?image"/g)?.length ?? 0;

export async function sessionWith(world: World, engine: string, switches: object, options = {}) {
  if (!world.daemon) await world.start();
  await world.call('tools.set', { cwd: world.project, switches });
  return world.session(engine, options);
}
