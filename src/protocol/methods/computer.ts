import * as z from 'zod';
import { ApiKey } from '../accounts.ts';
import { Build } from '../builds.ts';
import { Command, EngineInfo, EngineStatus } from '../engines.ts';
import { Image } from '../messages.ts';
import { Project } from '../sessions.ts';
import { InSession, mutation, Nothing, Path, query } from './declare.ts';

const OfEngine = z.strictObject({ engine: z.string() });

export const computerMethods = {
  'daemon.hello': query({
    does: "Gives the caller's version, and gets the daemon's build.",
    needs: 'view',
    sessionless: true,
    params: z.strictObject({ version: z.string().max(100) }),
    result: Build,
  }),
  'daemon.status': query({
    does: 'Says that the daemon is there.',
    needs: 'view',
    sessionless: true,
    params: Nothing,
    result: z.object({ pid: z.number(), version: z.string(), port: z.number() }),
  }),
  'daemon.link': mutation({
    does: 'Makes an address that signs one browser in.',
    needs: 'host',
    params: z.strictObject({ cwd: Path.optional() }),
    result: z.object({ url: z.string() }),
  }),
  'daemon.quit': mutation({
    does: 'Ends every run, then the daemon.',
    needs: 'host',
    params: Nothing,
    result: z.object({ pid: z.number() }),
  }),
  'daemon.backUp': mutation({
    does: 'Copies both databases into the `backups` folder, and checks the copies.',
    needs: 'host',
    params: Nothing,
    result: z.object({ paths: z.array(z.string()) }),
  }),
  'daemon.replace': mutation({
    does: 'Quits once nothing is running, and then runs a command that starts its successor. `now` says that it is quitting.',
    needs: 'host',
    params: z.strictObject({ command: z.tuple([Path], Path) }),
    result: z.object({ now: z.boolean() }),
  }),
  'engine.list': query({
    does: 'Describes the engines, and names the one that a new session starts with.',
    needs: 'view',
    sessionless: true,
    params: Nothing,
    result: z.object({ engines: z.array(EngineInfo), preferred: z.string() }),
  }),
  'engine.status': query({
    does: 'Asks an engine whether it is signed in, and for its models.',
    needs: 'own',
    params: OfEngine.extend({ accountId: z.string().optional() }),
    result: EngineStatus,
  }),
  'engine.commands': query({
    does: 'Lists the commands and skills that an engine has in a folder.',
    needs: 'own',
    params: OfEngine.extend({ cwd: Path }),
    result: z.object({ commands: z.array(Command) }),
  }),
  'engine.useKey': mutation({
    does: 'Signs an engine in with an API key.',
    needs: 'own',
    params: OfEngine.extend({
      key: ApiKey,
    }),
    result: EngineStatus,
  }),
  'folder.list': query({
    does: 'Lists the folders in a folder, by default the home folder.',
    needs: 'own',
    params: z.strictObject({ path: Path.optional() }),
    result: z.object({
      path: z.string(),
      parent: z.string().nullable(),
      folders: z.array(z.object({ name: z.string(), path: z.string() })),
    }),
  }),
  'project.inspect': query({
    does: 'Says whether a folder is trusted, and what trust would load.',
    needs: 'own',
    params: z.strictObject({ cwd: Path }),
    result: Project,
  }),
  'project.trust': mutation({
    does: 'Gives or withholds trust, from the next run on.',
    needs: 'own',
    params: z.strictObject({ cwd: Path, trusted: z.boolean() }),
    result: Project,
  }),
  'project.setUp': mutation({
    does: 'Sets the shell command that prepares each new worktree of a project.',
    needs: 'own',
    params: z.strictObject({ cwd: Path, command: z.string().trim().max(10_000) }),
    result: Project,
  }),
  'file.read': query({
    does: "Reads a file inside the session's project.",
    needs: 'own',
    params: InSession.extend({ path: Path }),
    result: z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), text: z.string() }),
      z.object({ type: z.literal('image'), image: Image }),
      z.object({ type: z.literal('binary'), bytes: z.number() }),
    ]),
  }),
} as const;
