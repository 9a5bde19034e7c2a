import * as z from 'zod';
import { ApiKey } from '../accounts.ts';
import { ToolSwitches } from '../tools.ts';
import { mutation, Nothing, Path, query } from './declare.ts';

export const toolMethods = {
  'tools.get': query({
    does: 'Says which tools are switched on for a project, and which are set up.',
    needs: 'own',
    params: z.strictObject({ cwd: Path }),
    result: z.object({
      switches: ToolSwitches,
      hasGeminiKey: z.boolean(),
      hasBrowser: z.boolean(),
    }),
  }),
  'tools.set': mutation({
    does: "Switches a project's tools on or off, or sets the Gemini key for all projects.",
    needs: 'own',
    params: z.strictObject({
      cwd: Path,
      switches: ToolSwitches.partial().optional(),
      geminiKey: ApiKey.nullable().optional(),
    }),
    result: Nothing,
  }),
  'browser.attach': query({
    does: 'For the native messaging host: sends `browser.command` to this connection from now on.',
    needs: 'host',
    params: Nothing,
    result: Nothing,
  }),
  'browser.reply': query({
    does: 'Answers one such command.',
    needs: 'host',
    params: z.strictObject({
      id: z.string(),
      result: z.unknown().optional(),
      error: z.string().optional(),
    }),
    result: Nothing,
  }),
} as const;
