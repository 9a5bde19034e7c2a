import * as z from 'zod';
import { ruleFor } from '../../engines/asking.ts';
import type { ToolOutput, ToolSpec, ToolUse } from '../../engines/engine.ts';
import type { Level } from '../../protocol/engines.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { ToolSwitches } from '../../protocol/tools.ts';
import type { Caller } from '../sessions/live-run.ts';
import type { Database } from '../store/database.ts';
import { setting } from '../store/settings.ts';
import { inTime } from './in-time.ts';
import type { Call, Concern, Tool } from './tool.ts';

const MOST_CHARACTERS = 50_000;
const ALL_OFF: ToolSwitches = { browser: false, gemini: false, phones: false, searchAll: false };

const UNASKED: Record<Level, Tool['effect'][]> = {
  'read-only': ['read'],
  edit: ['read', 'write'],
  auto: ['read', 'write', 'outside'],
  'never-ask': ['read', 'write', 'outside'],
};

/**
 * Reins's own tools, and their guards. Those are here, and so hold for both engines and for old
 * threads.
 */
export class Catalogue {
  readonly #tools: Tool[] = [];
  readonly #db: Database;
  readonly #isShared: (sessionId: string) => boolean;
  /** Each session's id, with an access that the person has allowed it. */
  readonly #allowed = new Set<string>();

  constructor(appdata: Database, isShared: (sessionId: string) => boolean) {
    this.#db = appdata;
    this.#isShared = isShared;
  }

  add(tools: Tool[]): void {
    this.#tools.push(...tools);
  }

  switches(project: string): ToolSwitches {
    return {
      ...ALL_OFF,
      ...(JSON.parse(
        setting(this.#db, `tools ${project}`).read() ?? '{}',
      ) as Partial<ToolSwitches>),
    };
  }

  setSwitches(project: string, changes: Partial<ToolSwitches>): void {
    setting(this.#db, `tools ${project}`).write(
      JSON.stringify({ ...this.switches(project), ...changes }),
    );
  }

  specs(project: string): ToolSpec[] {
    const switches = this.switches(project);
    return this.#tools
      .filter((tool) => !tool.switch || switches[tool.switch])
      .map(({ name, description, input }) => ({
        name,
        description,
        inputSchema: z.toJSONSchema(input, { io: 'input' }),
      }));
  }

  /** Whatever goes wrong, the model is told why, and goes on. */
  async run(use: ToolUse, caller: Caller): Promise<ToolOutput> {
    try {
      const output = await this.#run(use, caller);
      if (typeof output !== 'string') return output;
      return {
        text:
          output.length > MOST_CHARACTERS
            ? `${output.slice(0, MOST_CHARACTERS).toWellFormed()}\n[The rest is cut off.]`
            : output,
      };
    } catch (error) {
      return { text: messageOf(error), failed: true };
    }
  }

  async #run({ name, input }: ToolUse, caller: Caller): Promise<ToolOutput | string> {
    const { tool, call } = this.#find(name, caller);
    const { data, error } = tool.input.safeParse(input);
    if (error) throw new Error(z.prettifyError(error));

    const prepared = await tool.prepare(data, call);
    await this.#guard(tool, data, prepared.concern, call);
    // An approval can wait for days.
    if (this.#find(name, caller).call.isShared && !call.isShared)
      throw new Error('This session was shared meanwhile. Try again.');
    return inTime(tool, prepared, caller.signal);
  }

  /** The tool, if it is on, and its caller as things stand now. */
  #find(name: string, caller: Caller): { tool: Tool; call: Call } {
    const { sessionId, cwd, worktreeOf } = caller.conversation.record;
    const switches = this.switches(worktreeOf ?? cwd);
    const tool = this.#tools.find((one) => one.name === name);
    if (!tool) throw new Error(`Reins has no tool ${name}.`);
    if (tool.switch && !switches[tool.switch])
      throw new Error(
        `${name} is switched off for this project. The user can switch it on in Settings → Tools.`,
      );
    const isShared = this.#isShared(sessionId);
    return { tool, call: { ...caller, sessionId, cwd, switches, isShared } };
  }

  /** Asks once at most, for the level and the concern together. */
  async #guard(tool: Tool, input: object, concern: Concern | undefined, call: Call): Promise<void> {
    const { name, effect } = tool;
    const key = concern?.access && `${call.sessionId} ${concern.access}`;
    const hasAccess = !!key && this.#allowed.has(key);
    const isWithinLevel = UNASKED[call.level].includes(effect);
    if (isWithinLevel && (hasAccess || !concern)) return;
    if (hasAccess && call.level !== 'read-only') return;

    const request = {
      kind: 'tool',
      name: `reins.${name}`,
      input: JSON.stringify(input, null, 2),
    } as const;
    const beyondLevel =
      effect === 'write' ? 'It changes something.' : 'It acts outside this computer.';
    const answer = await call.ask({
      request,
      reason: concern?.reason ?? tool.reason ?? beyondLevel,
      rule: concern ? concern.access : ruleFor(request),
    });
    if (!answer) throw new Error(`${name} was cancelled.`);
    if (answer.choice === 'no')
      throw new Error(`The user declined.${answer.reason ? ` They said: ${answer.reason}` : ''}`);
    // A rule can be revoked, so it is looked up each time.
    if (key && answer.choice === 'once' && !('by' in answer && answer.by === 'rule'))
      this.#allowed.add(key);
  }
}
