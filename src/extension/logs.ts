/** What each tab has logged since it came to its present site. */
const KEPT_LINES = 200;

type Logs = Record<'console' | 'network', string[]>;

/** The fields of DevTools events that are read. */
interface News {
  type?: string;
  message?: string;
  args?: { value?: unknown; description?: string }[];
  exceptionDetails?: { text: string; exception?: { description?: string } };
  response?: { status: number; url: string };
  errorText?: string;
  frame?: { parentId?: string; securityOrigin: string };
}

const tabs = new Map<number, Logs & { site?: string }>();

export function logOf(tabId: number, log: keyof Logs): string[] {
  return tabs.get(tabId)?.[log] ?? [];
}

export function forgetLogs(tabId: number): void {
  tabs.delete(tabId);
}

export function record(tabId: number, method: string, news: News): void {
  const { type, message, args = [], exceptionDetails: thrown, response, errorText, frame } = news;
  const logs = tabs.get(tabId) ?? { console: [], network: [] };
  const add = (log: keyof Logs, line: string): unknown =>
    (logs[log] = [...logs[log].slice(1 - KEPT_LINES), line.slice(0, 1000)]);
  tabs.set(tabId, logs);
  if (method === 'Runtime.consoleAPICalled')
    add(
      'console',
      `${type}: ${args.map(({ value, description }) => description ?? String(value)).join(' ')}`,
    );
  if (method === 'Runtime.exceptionThrown')
    add('console', `uncaught: ${thrown?.exception?.description ?? thrown?.text}`);
  if (method === 'Page.javascriptDialogOpening') add('console', `dismissed ${type}: ${message}`);
  if (method === 'Network.responseReceived') add('network', `${response?.status} ${response?.url}`);
  if (method === 'Network.loadingFailed') add('network', `failed: ${errorText}`);
  if (
    method === 'Page.frameNavigated' &&
    frame &&
    !frame.parentId &&
    frame.securityOrigin !== logs.site
  ) {
    // Another site's logs need that site's approval. The last request is this page's own.
    tabs.set(tabId, { site: frame.securityOrigin, console: [], network: logs.network.slice(-1) });
  }
}
