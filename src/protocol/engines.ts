import * as z from 'zod';

export const Level = z.enum(['read-only', 'edit', 'auto', 'never-ask']);
export type Level = z.infer<typeof Level>;

/** What a person chooses for a session. `null` leaves it to the engine's own configuration. */
export const Settings = z.object({
  level: Level,
  model: z.string().min(1).max(200).nullable(),
  effort: z.string().min(1).max(50).nullable(),
});
export type Settings = z.infer<typeof Settings>;

export const DEFAULT_SETTINGS: Settings = { level: 'edit', model: null, effort: null };

/** `/name` completes to `typed`, where the engine wants it written otherwise. */
export const Command = z.object({
  name: z.string(),
  description: z.string(),
  typed: z.string().optional(),
});
export type Command = z.infer<typeof Command>;

/** All that clients know of an engine. They never branch on its name. */
export const EngineInfo = z.object({
  engine: z.string(),
  label: z.string(),
  /** Each level under the engine's own name; `unavailable` says why it cannot be used here. */
  levels: z.array(
    z.object({
      level: Level,
      label: z.string(),
      description: z.string(),
      unavailable: z.string().optional(),
    }),
  ),
  /** Slash commands that Reins offers. Each runs as a turn of its own. */
  commands: z.array(Command),
  /** What to type in a terminal to sign in, and whose API key works instead. */
  signIn: z.object({
    command: z.string(),
    keyName: z.string(),
    /** Where an added sign-in is done. */
    place: z.enum(['browser', 'terminal']),
  }),
});
export type EngineInfo = z.infer<typeof EngineInfo>;

export const Model = z.object({
  model: z.string(),
  label: z.string(),
  efforts: z.array(z.string()),
});
export type Model = z.infer<typeof Model>;

export const EngineStatus = z.discriminatedUnion('state', [
  z.object({
    state: z.literal('ready'),
    models: z.array(Model),
    defaultModel: z.string(),
    /** Who pays, in the engine's words. */
    payer: z.string(),
  }),
  z.object({ state: z.enum(['signed-out', 'missing', 'failed']), message: z.string() }),
]);
export type EngineStatus = z.infer<typeof EngineStatus>;
