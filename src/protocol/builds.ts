import * as z from 'zod';

/** Tells one build of Reins from another, even if both have the same version number. */
export const Build = z.object({
  version: z.string(),
  /** Decides which of two builds of one version is the newer. */
  builtAt: z.number(),
  /** A digest of all the sources. */
  programId: z.string(),
  /** A digest of the app's sources. */
  appId: z.string(),
});
export type Build = z.infer<typeof Build>;
