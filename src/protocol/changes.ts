import * as z from 'zod';
import { FileChange } from './rows.ts';

/** The last turn's changes, all the session's, or what is not committed. */
export const Scope = z.enum(['turn', 'session', 'tree']);
export type Scope = z.infer<typeof Scope>;

/** Its paths are relative to the project. */
export const ChangedFile = FileChange.extend({
  /** Absent for a binary file, and for one too large to come unasked. */
  hunks: z.string().optional(),
  binary: z.boolean(),
  /** Git's ids, for `changes.image`. A file in the working tree has no `after`. */
  blobs: z.object({ before: z.string().optional(), after: z.string().optional() }),
  /** Git's modes, such as `100755` for an executable file. */
  modes: z.object({ before: z.string().optional(), after: z.string().optional() }),
  staged: z.enum(['all', 'some']).optional(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Branch = z.object({
  /** `null` when no branch is checked out. */
  name: z.string().nullable(),
  /** Commits that no remote has. */
  unpushed: z.number(),
  hasRemote: z.boolean(),
});
export type Branch = z.infer<typeof Branch>;

/** What a rewind does to the files. */
export const Restoration = z.object({
  files: z.array(ChangedFile),
  /**
   * They stay as they are now: changed since in the same place, or older than any checkpoint of
   * them.
   */
  conflicts: z.array(z.string()),
  /** Why it covers the conversation only. */
  noFiles: z.string().optional(),
  /** Of the files as they are. With it, a rewind does what was previewed, or nothing. */
  digest: z.string(),
});
export type Restoration = z.infer<typeof Restoration>;
