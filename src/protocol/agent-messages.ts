/** Asks an agent to go on with a turn that was cut short. */
export const CONTINUE = 'Continue.';

/** The first line tells the receiver whom to answer, and keeps the text from being a slash command. */
export function fromAgent(sessionId: string, text: string): string {
  return `From the agent of session ${sessionId}:\n\n${text}`;
}

export function senderOf(message: string): { sessionId?: string; text: string } {
  const [heading = '', sessionId] = /^From the agent of session ([\w-]+):\n\n/.exec(message) ?? [];
  return { sessionId, text: message.slice(heading.length) };
}
