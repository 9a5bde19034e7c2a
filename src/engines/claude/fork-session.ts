/** A process of its own, since the SDK finds transcripts by its own environment. Prints the new id. */
import { forkSession } from '@anthropic-ai/claude-agent-sdk';
import { messageOf } from '../../protocol/errors.ts';

const [sessionId = '', title, upToMessageId] = process.argv.slice(2);
try {
  console.log((await forkSession(sessionId, { title, upToMessageId })).sessionId);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
