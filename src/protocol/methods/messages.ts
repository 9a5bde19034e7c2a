import * as z from 'zod';
import { Answer, Approval, LoggedApproval, Rule } from '../approvals.ts';
import { Message, MessageText, OperationId, OutboxEntry, Receipt } from '../messages.ts';
import { Answers } from '../rows.ts';
import { InSession, mutation, Nothing, query } from './declare.ts';

const InOutbox = z.strictObject({ queueId: z.string() });

export const messageMethods = {
  'message.send': mutation({
    does: 'Stores a message durably and gives its receipt. The same operation runs once.',
    needs: 'prompt',
    params: Message,
    result: Receipt,
  }),
  'outbox.get': query({
    does: 'Says where a message is.',
    needs: 'view',
    params: InOutbox,
    result: OutboxEntry,
  }),
  'outbox.edit': mutation({
    does: 'Changes the text of a waiting message.',
    needs: 'prompt',
    params: InOutbox.extend({ text: MessageText }),
    result: Nothing,
  }),
  'outbox.move': mutation({
    does: 'Puts a waiting message in front of another, or last.',
    needs: 'prompt',
    params: InOutbox.extend({ before: z.string().nullable() }),
    result: Nothing,
  }),
  'outbox.sendNow': mutation({
    does: 'Sends a waiting message at once, into the running turn if there is one.',
    needs: 'prompt',
    params: InOutbox,
    result: Nothing,
  }),
  'outbox.remove': mutation({
    does: 'Discards a waiting, refused or unknown message.',
    needs: 'prompt',
    params: InOutbox,
    result: Nothing,
  }),
  'outbox.resend': mutation({
    does: 'Replaces a refused or unknown message with a new, linked operation.',
    needs: 'prompt',
    params: InOutbox.extend({ operationId: OperationId }),
    result: Receipt,
  }),
  'outbox.resume': mutation({
    does: 'Lets a held queue go on.',
    needs: 'prompt',
    params: InSession,
    result: Nothing,
  }),
  'approval.list': query({
    does: 'Lists the open approvals, questions and plans, oldest first.',
    needs: 'view',
    sessionless: true,
    params: InSession.partial(),
    result: z.object({ approvals: z.array(Approval) }),
  }),
  'approval.answer': mutation({
    does: 'Answers one. The first answer wins.',
    needs: 'approve',
    params: Answer.extend({ approvalId: z.string(), digest: z.string() }),
    result: Nothing,
  }),
  'approval.log': query({
    does: "Lists a session's past approvals, and who answered.",
    needs: 'view',
    params: InSession,
    result: z.object({ log: z.array(LoggedApproval) }),
  }),
  'question.answer': mutation({
    does: 'Answers a question that does not block, by sending a message.',
    needs: 'prompt',
    params: InSession.extend({ rowId: z.string(), operationId: OperationId, answers: Answers }),
    result: Receipt,
  }),
  'rule.list': query({
    does: 'Lists the rules that "always" has saved.',
    needs: 'own',
    params: Nothing,
    result: z.object({ rules: z.array(Rule) }),
  }),
  'rule.revoke': mutation({
    does: 'Removes a rule, at once.',
    needs: 'own',
    params: z.strictObject({ ruleId: z.string() }),
    result: Nothing,
  }),
} as const;
