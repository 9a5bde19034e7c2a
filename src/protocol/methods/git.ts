import * as z from 'zod';
import { DiscardEffect, GitState } from '../changes.ts';
import { InSession, mutation, Nothing, Path, query, unrepeatable } from './declare.ts';

const OfPaths = InSession.extend({ paths: z.array(Path).min(1).max(100_000) });
const Digest = z.string().min(1).max(200).optional();
const Discard = OfPaths.extend({ keepStaged: z.boolean().optional(), digest: Digest });

export const gitMethods = {
  'git.state': query({
    does: 'Gives the digests that `changes.get` would give for the scope `tree`, without making any diff.',
    needs: 'own',
    params: InSession,
    result: GitState,
  }),
  'git.stage': mutation({
    does: 'Stages or unstages files. Staging a file marks its conflict as resolved.',
    needs: 'own',
    params: OfPaths.extend({ staged: z.boolean() }),
    result: Nothing,
  }),
  'git.previewDiscard': query({
    does: 'Says what `git.discard` would do to each file.',
    needs: 'own',
    params: Discard,
    result: z.object({
      files: z.array(z.object({ path: z.string(), effect: DiscardEffect, unstages: z.boolean() })),
      digest: z.string(),
    }),
  }),
  'git.discard': unrepeatable({
    does: 'Takes files back to the last commit, which deletes new ones, or with `keepStaged` to what is staged. With the `digest` of the file, of the preview or of `changes.get`, it refuses if they have changed since.',
    needs: 'own',
    params: Discard,
    result: z.object({ discardId: z.string().optional() }),
  }),
  'git.undoDiscard': unrepeatable({
    does: "Brings back what a discard threw away, on disk and staged. Without an id, the folder's latest.",
    needs: 'own',
    params: InSession.extend({ discardId: z.string().max(100).optional() }),
    result: z.object({ paths: z.array(z.string()) }),
  }),
  'git.commit': unrepeatable({
    does: 'Commits what is staged, or with `all` every change in the project. With the `digest` of `changes.get`, it refuses if that has changed since.',
    needs: 'own',
    params: InSession.extend({
      message: z.string().trim().min(1, 'must not be empty').max(100_000),
      all: z.boolean().optional(),
      digest: Digest,
    }),
    result: z.object({ commit: z.string(), changedByHooks: z.array(z.string()) }),
  }),
  'git.push': unrepeatable({
    does: 'Pushes the branch, and sets its upstream if it has none of the same name.',
    needs: 'own',
    params: InSession,
    result: Nothing,
  }),
  'git.pull': unrepeatable({
    does: 'Takes in the commits of the branch that `git.push` pushes to.',
    needs: 'own',
    params: InSession,
    result: Nothing,
  }),
} as const;
