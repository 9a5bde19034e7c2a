/** The questions that both engines put to a person, and the words of lasting rules. */
import { randomUUID } from 'node:crypto';
import type { Request } from '../protocol/approvals.ts';
import type { Answers, Question } from '../protocol/rows.ts';
import type { RunListener } from './engine.ts';
import { endFact, rowFact } from './facts.ts';

/** A request's way to the person. */
export interface Asker {
  listener: RunListener;
  signal: AbortSignal;
  subagent: string | undefined;
}

/** A rule covers exactly what was shown: a prefix or a pattern would allow more than it says. */
export function ruleFor(request: Extract<Request, { kind: 'command' | 'edit' | 'tool' }>): string {
  switch (request.kind) {
    case 'command':
      return `In ${request.cwd}, run: ${request.command}`;
    case 'edit': {
      const paths = request.files.flatMap(({ path, movedTo }) =>
        movedTo ? [path, movedTo] : path,
      );
      return `Edit: ${paths.join('\n')}`;
    }
    case 'tool':
      return `Use the tool ${request.name}`;
  }
}

/** For questions that have no row from the engine. Gives nothing if the person declines. */
export async function askQuestions(
  { listener, signal, subagent }: Asker,
  id: string,
  questions: Question[],
): Promise<Answers | undefined> {
  const row = rowFact({ id, kind: 'question', status: 'running', blocking: true, questions });
  listener.emit({ ...row, subagent });
  const request = { kind: 'question', questions } as const;
  const answer = await listener.ask({ request, rowId: id, subagent }, signal);
  const declined = answer?.choice === 'no';
  const status = declined ? 'declined' : 'done';
  listener.emit({ ...endFact(id, answer ? status : 'interrupted'), subagent });
  return declined ? undefined : answer?.answers;
}

interface Field {
  type?: string;
  title?: string;
  description?: string;
  enum?: string[];
  oneOf?: { const: string }[];
  items?: Field & { anyOf?: Field['oneOf'] };
}

export interface Elicitation {
  serverName: string;
  message?: string;
  url?: string;
  requestedSchema?: { properties?: Record<string, Field> };
}

export type Elicited = { action: 'decline' } | { action: 'accept'; content: Record<string, Value> };
type Value = string | number | boolean | string[];

/** Puts an MCP server's form to the person, one question for each field. */
export async function elicit(asker: Asker, elicitation: Elicitation): Promise<Elicited> {
  const { serverName: header, message, url, requestedSchema } = elicitation;
  const intro = [message, url].filter(Boolean).join('\n');
  const fields = Object.entries(requestedSchema?.properties ?? {});
  const questions = fields.map(([name, field], index): Question => {
    const text = [index === 0 && intro, field.title ?? name, field.description].filter(Boolean);
    const options = choicesOf(field).map((label) => ({ label }));
    return { header, text: text.join('\n'), options, multiple: field.type === 'array' };
  });
  const confirmation = [{ header, text: intro, options: [{ label: 'Go ahead' }] }];
  const answers = await askQuestions(
    asker,
    randomUUID(),
    fields.length > 0 ? questions : confirmation,
  );
  if (!answers) return { action: 'decline' };
  const given = fields.flatMap(([name, field], index) => {
    const answer = answers[index] ?? [];
    return answer.length > 0 ? [[name, valueOf(field, answer)] as const] : [];
  });
  return { action: 'accept', content: Object.fromEntries(given) };
}

function choicesOf(field: Field): string[] {
  if (field.type === 'boolean') return ['Yes', 'No'];
  const constants = field.oneOf ?? field.items?.anyOf ?? [];
  return field.enum ?? field.items?.enum ?? constants.map((choice) => choice.const);
}

function valueOf({ type }: Field, answer: string[]): Value {
  const [first = ''] = answer;
  if (type === 'array') return answer;
  if (type === 'boolean') return /^(y|true)/i.test(first);
  return type === 'number' || type === 'integer' ? Number(first) : first;
}
