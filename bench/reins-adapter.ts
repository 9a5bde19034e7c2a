/** Reins, for a harness that times it and a peer on the same work. The harness makes the home. */
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { Connection, dialSocket } from '../src/client/connection.ts';
import { readAddress, secretFor } from '../src/daemon/home.ts';
import type { Method, Params, Result } from '../src/protocol/methods.ts';

interface Session {
  id: string;
}

export const port = 4802;
export const command = {
  argv: ['node', join(import.meta.dirname, '../bin/reins.js'), 'serve', '--port', String(port)],
  extraEnv: {},
};

const origin = `http://127.0.0.1:${port}`;
const home = join(process.env.LAB ?? '', 'run/reins-adapter/.reins');
let connection: Connection | undefined;
let browserSecret = '';

function call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  if (!connection) throw new Error('The daemon has not answered yet.');
  return connection.call(method, params);
}

/** The harness restarts the daemon, and then pings until it answers. */
export async function ping(): Promise<unknown> {
  connection?.close();
  await fetch(origin, { method: 'HEAD' });
  connection = new Connection((on) => dialSocket(origin, secretFor(home, readAddress(home)!))(on));
  return call('daemon.status', {});
}

export async function signUp(): Promise<void> {
  const { url } = await call('daemon.link', {});
  const body = JSON.stringify(Object.fromEntries(new URLSearchParams(new URL(url).hash.slice(1))));
  const reply = await fetch(`${origin}/sign-in`, { method: 'POST', body });
  browserSecret = ((await reply.json()) as { secret: string }).secret;
}

export async function signIn(page: Page): Promise<void> {
  await page.addInitScript((secret) => localStorage.setItem('reins.secret', secret), browserSecret);
}

export async function list(): Promise<string> {
  return JSON.stringify(await call('session.list', {}));
}

export function countListed(text: string): number {
  return (JSON.parse(text) as Result<'session.list'>).sessions.length;
}

export async function newestPage({ id }: Session): Promise<string> {
  return JSON.stringify(await call('timeline.page', { sessionId: id }));
}

export function sessionPath({ id }: Session): string {
  return `/session/${id}`;
}

export function clickSession(page: Page, session: Session): Promise<void> {
  return page
    .locator(`a[href="${sessionPath(session)}"]:visible`)
    .first()
    .click();
}

export async function newSession(engine: string, cwd: string): Promise<Session> {
  const { sessionId } = await call('session.create', {
    engine,
    cwd,
    operationId: crypto.randomUUID(),
  });
  return { id: sessionId };
}

export function composer(page: Page): Locator {
  return page.locator('textarea:visible').first();
}

/** It is drawn with the composer, whose own hint is no text of the page. */
export const composerHint = 'What should we work on?';
