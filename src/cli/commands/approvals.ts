import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { Answer } from '../../protocol/approvals.ts';
import { daemon } from '../connect.ts';
import { describeApproval } from '../describe.ts';
import { pick, sessionIdOf, wholeId } from '../ids.ts';
import { output, shortId } from '../output.ts';

export function addApprovalCommands(program: Command): void {
  program.commandsGroup('Approvals:');

  program
    .command('approvals')
    .description('list the approvals, questions and plans that wait for you')
    .argument('[session]', 'only this session')
    .action(async (typed?: string) => {
      const sessionId = typed === undefined ? undefined : await sessionIdOf(typed);
      const { approvals } = await daemon().call('approval.list', { sessionId });
      if (approvals.length === 0) output.note('Nothing is waiting for you.');
      for (const approval of approvals) output.print(approval, describeApproval(approval));
    });

  program
    .command('approve')
    .description('allow a request, accept a plan, or answer questions')
    .argument('<id>')
    .argument('[answers...]', 'one for each question')
    .option('--always', 'also save its rule for this project')
    .action(async (typed: string, given: string[], { always }: { always?: boolean }) => {
      const answers = given.length > 0 ? given.map((text) => [text]) : undefined;
      await answer(typed, { choice: always ? 'always' : 'once', answers }, 'Allowed.');
    });

  program
    .command('deny')
    .description('decline a request')
    .argument('<id>')
    .option('--reason <text>', 'what the agent should do instead')
    .action((typed: string, { reason }: { reason?: string }) =>
      answer(typed, { choice: 'no', reason }, 'Declined.'),
    );

  program
    .command('answer')
    .description('answer a question that the agent did not wait for')
    .argument('<session>')
    .argument('<row>', 'the id of its row')
    .argument('<answers...>', 'one for each question')
    .action(async (typed: string, rowId: string, given: string[]) => {
      const answers = given.map((text) => [text]);
      const about = { sessionId: await sessionIdOf(typed), rowId, operationId: randomUUID() };
      output.print(await daemon().call('question.answer', { ...about, answers }), 'Answered.');
    });

  program
    .command('rules')
    .description('list the rules that `approve --always` has saved')
    .option('--revoke <id>', 'remove one')
    .action(async ({ revoke }: { revoke?: string }) => {
      const { rules } = await daemon().call('rule.list', {});
      if (revoke === undefined) {
        return output.table(
          rules,
          ({ ruleId, cwd, rule }) => [shortId(ruleId), cwd, rule],
          'No rules.',
        );
      }
      const { ruleId } = pick(rules, (rule) => rule.ruleId, revoke, 'rule');
      output.print(await daemon().call('rule.revoke', { ruleId }), 'Revoked.');
    });
}

/** An id stands for one request for good, so it names what `reins approvals` showed. */
async function answer(typed: string, given: Answer, done: string): Promise<void> {
  const { approvals } = await daemon().call('approval.list', {});
  // Of one that is no longer open, the daemon can say what became of it.
  const whole = wholeId(typed);
  const isClosed = whole && !approvals.some(({ approvalId }) => approvalId === whole);
  const { approvalId, digest } = isClosed
    ? { approvalId: whole, digest: '' }
    : pick(approvals, (approval) => approval.approvalId, typed, 'open approval');
  await daemon().call('approval.answer', { approvalId, digest, ...given });
  output.print({ approvalId, choice: given.choice }, done);
}
