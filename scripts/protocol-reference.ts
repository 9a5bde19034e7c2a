import * as z from 'zod';
import * as accounts from '../src/protocol/accounts.ts';
import * as approvals from '../src/protocol/approvals.ts';
/** Makes the reference in docs/protocol.md from the protocol's own tables. */
import * as builds from '../src/protocol/builds.ts';
import * as changes from '../src/protocol/changes.ts';
import * as devices from '../src/protocol/devices.ts';
import * as engines from '../src/protocol/engines.ts';
import { errorNumbers } from '../src/protocol/errors.ts';
import { limits } from '../src/protocol/limits.ts';
import * as messages from '../src/protocol/messages.ts';
import { methods } from '../src/protocol/methods.ts';
import * as rows from '../src/protocol/rows.ts';
import * as sessions from '../src/protocol/sessions.ts';
import * as timeline from '../src/protocol/timeline.ts';

export const PAGE = new URL('../docs/protocol.md', import.meta.url);
const MARK = '<!-- `npm run docs` writes the rest of this page from src/protocol. -->';
const WIDTH = 100;

/** An exported schema is written once, under its name. */
const names = new Map<unknown, string>(
  Object.entries({
    ...engines,
    ...sessions,
    ...messages,
    ...approvals,
    ...rows,
    ...timeline,
    ...changes,
    ...accounts,
    ...devices,
    ...builds,
  })
    .filter(([, schema]) => schema instanceof z.ZodType && schema.type !== 'string')
    .map(([name, schema]) => [schema, name]),
);

/** The page with its written part as it is, and its reference as the protocol now stands. */
export function withReference(page: string): string {
  const used = new Set<z.ZodType>([timeline.Change]);
  const sections = [
    `${page.split(MARK)[0]}${MARK}`,
    '## Error numbers',
    table(['`error.data.code`', '`error.code`'], errorNumbers),
    '## Limits',
    table(['Limit', 'Most'], limits),
    '## Methods',
    ...Object.entries(methods).flatMap(([name, { does, needs, mutates, params, result }]) => [
      `### ${name}`,
      `${does} ${mutates ? 'A mutation' : 'A query'}; needs \`${needs}\`.`,
      code([`params: ${typeOf(params, used)}`, `result: ${typeOf(result, used)}`]),
    ]),
    '## Types',
    code(definitions(used)),
  ];
  return `${sections.join('\n\n')}\n`;
}

function definitions(used: Set<z.ZodType>): string[] {
  const written = [];
  // Writing one type may add others to the set, and the loop then reaches those too.
  for (const schema of used) {
    written.push(`type ${names.get(schema)} = ${shapeOf(schema, used)}`);
  }
  return written.toSorted();
}

function typeOf(schema: z.core.$ZodType, used: Set<z.ZodType>): string {
  const name = names.get(schema);
  if (name) used.add(schema as z.ZodType);
  return name ?? shapeOf(schema, used);
}

function shapeOf(schema: z.core.$ZodType, used: Set<z.ZodType>): string {
  const of = (inner: z.core.$ZodType): string => typeOf(inner, used);
  const operand = (inner: z.core.$ZodType): string => {
    const isChoice = inner instanceof z.ZodUnion || inner instanceof z.ZodEnum;
    const text = of(inner);
    if (!isChoice || names.has(inner)) return text;
    return text.includes('\n') ? `(${text}\n)` : `(${text})`;
  };
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'object': {
      const fields = Object.entries(def.shape).map(
        ([key, field]) => `${key}${field._zod.optin ? '?' : ''}: ${of(field)}`,
      );
      if (fields.length === 0) return '{}';
      return fitting(`{ ${fields.join('; ')} }`) ?? `{\n${indented(fields.join('\n'))}\n}`;
    }
    case 'union':
      return choice(def.options.flatMap(optionsOf).map(of));
    case 'enum':
      return choice(Object.values(def.entries).map((value) => JSON.stringify(value)));
    case 'literal':
      return choice(def.values.map((value) => JSON.stringify(value)));
    case 'intersection':
      return `${operand(def.left)} & ${operand(def.right)}`;
    case 'array':
      return `${operand(def.element)}[]`;
    case 'tuple':
      return `[${[...def.items.map(of), ...(def.rest ? [`...${operand(def.rest)}[]`] : [])].join(', ')}]`;
    case 'record':
      return `{ [key in ${of(def.keyType)}]?: ${of(def.valueType)} }`;
    case 'nullable':
      return `${of(def.innerType)} | null`;
    case 'optional':
    case 'default':
    case 'readonly':
      return of(def.innerType);
    case 'pipe':
      return of(def.in);
    case 'string':
    case 'number':
    case 'boolean':
    case 'null':
    case 'unknown':
      return def.type;
    default:
      throw new Error(`Add the schema type "${def.type}" to scripts/protocol-reference.ts.`);
  }
}

function optionsOf(schema: z.core.$ZodType): z.core.$ZodType[] {
  const isNested = schema instanceof z.ZodUnion && !names.has(schema);
  return isNested ? schema.options.flatMap(optionsOf) : [schema];
}

function choice(options: string[]): string {
  const lines = options.map((option) => `| ${option.replaceAll('\n', '\n  ')}`);
  return fitting(options.join(' | ')) ?? `\n${indented(lines.join('\n'))}`;
}

/** Leaves room for the name or the indent in front of it. */
function fitting(text: string): string | undefined {
  return text.length <= WIDTH - 16 && !text.includes('\n') ? text : undefined;
}

function indented(text: string): string {
  return text.replaceAll(/^/gm, '  ');
}

function code(lines: string[]): string {
  return ['```ts', ...lines, '```'].join('\n').replaceAll(/ +$/gm, '');
}

function table(headings: string[], values: Record<string, number>): string {
  const lines = Object.entries(values).map(([name, value]) => [`\`${name}\``, value]);
  return [headings, ['---', '---'], ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
