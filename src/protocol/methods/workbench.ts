import * as z from 'zod';
import {
  ChangedFile,
  PastRewind,
  Restoration,
  Scope,
  Uncommitted,
  WorktreeRemoval,
} from '../changes.ts';
import { limits } from '../limits.ts';
import { Image, OperationId } from '../messages.ts';
import { Session } from '../sessions.ts';
import { InSession, mutation, Nothing, Path, query, unrepeatable } from './declare.ts';

const Side = z.int().min(1).max(1000);

export const workbenchMethods = {
  'changes.get': query({
    does: 'Gives changed files with their diffs, whatever made them. `paths` asks for ones that were left out for their size. Only the scope `tree` gives more than `files`.',
    needs: 'own',
    params: InSession.extend({
      scope: Scope,
      paths: z.array(Path).max(limits.diffsAtOnce).optional(),
    }),
    result: Uncommitted.partial().extend({ files: z.array(ChangedFile) }),
  }),
  'changes.image': query({
    does: 'Reads one side of a changed image.',
    needs: 'own',
    params: InSession.extend({ path: Path, blob: z.string().regex(/^[\da-f]{40,64}$/) }),
    result: Image,
  }),
  'rewind.preview': query({
    does: 'Says what a rewind would do to the files.',
    needs: 'own',
    params: InSession.extend({ rowId: z.string() }),
    result: Restoration,
  }),
  'rewind.apply': unrepeatable({
    does: 'Takes the conversation and the files back to just before a message.',
    needs: 'own',
    params: InSession.extend({
      rowId: z.string(),
      digest: z.string().optional(),
      keepFiles: z.boolean().optional(),
    }),
    result: Restoration,
  }),
  'rewind.undo': unrepeatable({
    does: 'Undoes the last rewind, if nothing has been sent since.',
    needs: 'own',
    params: InSession,
    result: Restoration,
  }),
  'rewind.list': query({
    does: 'Lists the rewinds that changed files, newest first.',
    needs: 'own',
    params: InSession,
    result: z.object({ rewinds: z.array(PastRewind) }),
  }),
  'rewind.putBack': unrepeatable({
    does: 'Undoes what one of those rewinds did to the files, at any later time. The conversation stays.',
    needs: 'own',
    params: InSession.extend({ number: z.int().min(1) }),
    result: Restoration,
  }),
  'session.fork': mutation({
    does: 'Starts a session with the conversation before a message, or with all of it. No file changes.',
    needs: 'own',
    params: InSession.extend({ rowId: z.string().optional(), operationId: OperationId }),
    result: Session,
  }),
  'worktree.preview': query({
    does: "Says what would go with a session's worktree, or fails with why it cannot be removed.",
    needs: 'own',
    params: InSession,
    result: WorktreeRemoval,
  }),
  'worktree.remove': mutation({
    does: "Ends the programs in a session's worktree and removes it, unless it holds uncommitted work. Its branch stays. Ignored files count as such work, except with `deleteIgnored`. With the preview's `digest`, it is refused if the worktree is no longer as shown.",
    needs: 'own',
    params: InSession.extend({
      deleteIgnored: z.boolean().optional(),
      digest: z.string().optional(),
    }),
    result: WorktreeRemoval,
  }),
  'file.list': query({
    does: "Lists a folder of the session's project.",
    needs: 'own',
    params: InSession.extend({ path: Path }),
    result: z.object({ entries: z.array(z.object({ name: z.string(), isFolder: z.boolean() })) }),
  }),
  'file.find': query({
    does: 'Finds files in a project by some letters of their paths, best first.',
    needs: 'own',
    params: z.strictObject({ cwd: Path, text: z.string().max(200) }),
    result: z.object({ paths: z.array(z.string()) }),
  }),
  'file.edit': mutation({
    does: "Opens a file in the person's editor, on the computer.",
    needs: 'host',
    params: InSession.extend({ path: Path, line: z.int().min(1).optional() }),
    result: Nothing,
  }),
  'terminal.open': mutation({
    does: "Starts the project's shell if it is not running, and sets its size.",
    needs: 'terminal',
    params: InSession.extend({ columns: Side, rows: Side }),
    result: z.object({ terminalId: z.string() }),
  }),
  'terminal.read': query({
    does: 'Gives its output from an offset on, waiting up to 10 s for some. Output long past is skipped.',
    needs: 'terminal',
    params: z.strictObject({ terminalId: z.string(), offset: z.int().min(0) }),
    result: z.object({ text: z.string(), end: z.number(), exited: z.boolean() }),
  }),
  'terminal.write': mutation({
    does: 'Types into it.',
    needs: 'terminal',
    params: z.strictObject({ terminalId: z.string(), text: z.string().max(1_000_000) }),
    result: Nothing,
  }),
} as const;
