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
  /** A merge or similar left a conflict in it, which is not marked as resolved. */
  conflicted: z.boolean().optional(),
  /** It has not been compared yet, so its line counts are 0 until its diff is asked for. */
  unread: z.boolean().optional(),
  /** For an uncommitted file: this changes whenever the file does. `git.discard` takes it. */
  digest: z.string().optional(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

export const Branch = z.object({
  /** `null` when no branch is checked out. */
  name: z.string().nullable(),
  /** The remote branch that a push goes to, such as `origin/main`. */
  pushesTo: z.string().optional(),
  /** Commits that the remote branch lacks. */
  unpushed: z.number(),
  /** Commits that only the remote branch has, as of the last fetch. */
  behind: z.number(),
  hasRemote: z.boolean(),
});
export type Branch = z.infer<typeof Branch>;

/** What git has stopped in the middle of. `am` applies patches from a mailbox. */
export const GitOperation = z.object({
  kind: z.enum(['merge', 'rebase', 'cherry-pick', 'revert', 'am', 'bisect']),
  /** The commit message that git has prepared. */
  message: z.string().optional(),
});
export type GitOperation = z.infer<typeof GitOperation>;

/** A submodule with uncommitted work in it, or an untracked repository. No commit here holds that. */
export const InnerRepository = z.object({
  path: z.string(),
  kind: z.enum(['submodule', 'nested']),
});
export type InnerRepository = z.infer<typeof InnerRepository>;

/** From the last commit to the index, and from the index to the files on disk. */
export const StagedParts = z.object({
  staged: z.array(ChangedFile),
  unstaged: z.array(ChangedFile),
});
export type StagedParts = z.infer<typeof StagedParts>;

export const GitState = z.object({
  /** Of all uncommitted changes. With it, a commit or a discard does what was shown, or nothing. */
  digest: z.string(),
  /** A digest of all else that bears on them: the branch, its remote, git's settings and trust. */
  context: z.string(),
});
export type GitState = z.infer<typeof GitState>;

export const Uncommitted = GitState.extend({
  /** From the last commit to the files on disk. */
  files: z.array(ChangedFile),
  /** Present if anything is staged. */
  parts: StagedParts.optional(),
  branch: Branch,
  operation: GitOperation.optional(),
  repositories: z.array(InnerRepository),
  /** The repository has filters of its own, which do not run until the folder is trusted. */
  skipsFilters: z.boolean(),
  /** The latest discard since the last commit, with the first few of its `count` paths. */
  lastDiscard: z
    .object({ discardId: z.string(), paths: z.array(z.string()), count: z.number() })
    .optional(),
});
export type Uncommitted = z.infer<typeof Uncommitted>;

/** What a discard does to the file on disk. */
export const DiscardEffect = z.enum(['delete', 'overwrite', 'recreate', 'none']);
export type DiscardEffect = z.infer<typeof DiscardEffect>;

/** A file that changed during the rewound turns, and that the rewind leaves as it is. */
export const LeftFile = z.object({
  path: z.string(),
  /**
   * - `not-agent`: only someone else changed it.
   * - `clash`: it was changed again in the same place, or another file is in its way.
   * - `unsure`: the change may be someone else's, or going back would delete the only copy.
   * - `not-kept`: checkpoints do not hold it.
   */
  reason: z.enum(['not-agent', 'clash', 'unsure', 'not-kept']),
});
export type LeftFile = z.infer<typeof LeftFile>;

const Saved = z.object({
  /** For `rewind.putBack`. */
  number: z.number(),
  /** Holds copies of the files as they were before the rewind, unless it replaced none. */
  folder: z.string().optional(),
});

export const PastRewind = Saved.extend({
  /** In epoch milliseconds. */
  at: z.number(),
  fileCount: z.number(),
  /** The first few of the files that it changed. */
  paths: z.array(z.string()),
});
export type PastRewind = z.infer<typeof PastRewind>;

/** What a rewind does to the files. */
export const Restoration = z.object({
  files: z.array(ChangedFile),
  left: z.array(LeftFile),
  /** The paths in `left`. */
  conflicts: z.array(z.string()),
  /** Why it covers the conversation only. */
  noFiles: z.string().optional(),
  /** Of the files and of what happens to them. With it, a rewind does what was previewed, or nothing. */
  digest: z.string(),
  /** Present once a rewind has changed files. */
  saved: Saved.optional(),
});
export type Restoration = z.infer<typeof Restoration>;

/** What goes with a worktree when it is removed. */
export const WorktreeRemoval = z.object({
  /** The other sessions that work in it, such as forks. They cannot go on either. */
  sessions: z.array(z.object({ sessionId: z.string(), title: z.string() })),
  hasTerminal: z.boolean(),
  /** The command lines of what its terminal, its set-up and its agents have left running. */
  programs: z.array(z.string()),
  /** The first of the files that git ignores, and how many more there are. */
  ignored: z.array(z.string()),
  moreIgnored: z.number(),
  digest: z.string(),
});
export type WorktreeRemoval = z.infer<typeof WorktreeRemoval>;
