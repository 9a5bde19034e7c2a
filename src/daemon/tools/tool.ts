import type * as z from 'zod';
import type { ToolOutput } from '../../engines/engine.ts';
import type { ToolSwitches } from '../../protocol/tools.ts';
import type { Caller } from '../sessions/live-run.ts';

/** Why a call needs the person, whatever the level. */
export interface Concern {
  reason: string;
  /** What it gives access to. Once allowed, that holds for the session, and can be saved as a rule. */
  access?: string;
}

export interface Call extends Caller {
  sessionId: string;
  cwd: string;
  switches: ToolSwitches;
  /** It has guests, whom the agent must not hand anything of the owner's. */
  isShared: boolean;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  effect: 'read' | 'write' | 'outside';
  /**
   * What the person is told where that is beyond the level, if there is more to say than the
   * effect.
   */
  reason?: string;
  /** Without one, it is always there. */
  switch?: keyof ToolSwitches;
  limitMs?: number;
  /** Checks the call, and gives its work. Nothing may happen before that is run. */
  prepare(input: z.infer<Input>, call: Call): Prepared | Promise<Prepared>;
}

export interface Prepared {
  concern?: Concern | undefined;
  run(signal: AbortSignal): Promise<ToolOutput | string> | string;
}

/** For the description of a tool that gives an image. Codex's scripts get it as a long string. */
export const GIVES_IMAGE = 'From a script, show the result with image(), never as text.';

export function tool<Input extends z.ZodObject>(definition: Tool<Input>): Tool {
  return definition as Tool;
}
