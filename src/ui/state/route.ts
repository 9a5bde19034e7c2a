import { Store } from '../../client/store.ts';

/** What the right-hand panel shows. `subagent` names the timeline that holds the row. */
export type Panel =
  | { row: string; subagent?: string | undefined }
  | { file: string; line?: string | undefined }
  | { tool: Tool };

export const TOOLS = ['changes', 'files', 'terminal'] as const;
export type Tool = (typeof TOOLS)[number];

/** `home` is the session list on a phone, and a new session anywhere else. */
export type Route =
  | { screen: 'home' | 'new'; cwd: string | undefined }
  | { screen: 'session'; sessionId: string; panel: Panel | undefined };

/** What an entry of the browser's history knows of those before it. */
interface Trail {
  /** How many panels were opened in a row, so that closing can go back past them all. */
  panels: number;
}

export const route = new Store(parse(new URL(location.href)));

addEventListener('popstate', () => route.set(parse(new URL(location.href))));

function parse({ pathname, searchParams }: URL): Route {
  const { row, subagent, file, line, cwd } = Object.fromEntries(searchParams);
  const sessionId = /^\/session\/([^/]+)/.exec(pathname)?.[1];
  if (!sessionId) return { screen: pathname === '/new' ? 'new' : 'home', cwd };
  const tool = TOOLS.find((name) => name === searchParams.get('tool'));
  const panel = row ? { row, subagent } : file ? { file, line } : tool && { tool };
  return { screen: 'session', sessionId, panel };
}

export function sessionHref(sessionId: string, panel?: Panel): string {
  const query = Object.entries(panel ?? {}).flatMap(([name, value]) =>
    value ? [`${name}=${encodeURIComponent(String(value).toWellFormed())}`] : [],
  );
  return `/session/${sessionId}${panel ? '?' : ''}${query.join('&')}`;
}

export function newSessionHref(cwd: string): string {
  return `/new?cwd=${encodeURIComponent(cwd)}`;
}

const trail = (): Trail | null => history.state as Trail | null;

export function navigate(href: string, { replace = false } = {}): void {
  const url = new URL(href, location.href);
  if (url.href === location.href) return;
  const next = parse(url);
  if (replace) history.replaceState(trail(), '', url);
  else history.pushState({ panels: panelsAfter(route.get(), next) } satisfies Trail, '', url);
  route.set(next);
}

function panelsAfter(from: Route, to: Route): number {
  if (from.screen !== 'session' || to.screen !== 'session' || !to.panel) return 0;
  const before = trail()?.panels ?? 0;
  // A panel that the window opened on has no entry without it to go back to.
  return from.panel && before === 0 ? 0 : before + 1;
}

export function toggleTool(tool: Tool): void {
  const here = route.get();
  if (here.screen !== 'session') return;
  if (here.panel && 'tool' in here.panel && here.panel.tool === tool) closePanel();
  else navigate(sessionHref(here.sessionId, { tool }));
}

export function closePanel(): void {
  const panels = trail()?.panels;
  if (panels) history.go(-panels);
  else navigate(location.pathname, { replace: true });
}

/** Like the browser's Back, but never out of the app. */
export function goBack(fallback: string): void {
  if (trail()) history.back();
  else navigate(fallback, { replace: true });
}
