/** What each tab has logged. A site's lines need that site's approval, also those of a frame. */
const KEPT_LINES = 200;

type Log = 'console' | 'network';

interface Logs extends Record<Log, { site: string | undefined; text: string }[]> {
  /** The site of each script context, and of each request's page while that is unanswered. */
  sites: Map<number | string | undefined, string | undefined>;
}

/** The fields of DevTools events that are read. */
interface News {
  context?: { id: number; origin: string };
  executionContextId?: number;
  type?: string;
  args?: { value?: unknown; description?: string }[];
  exceptionDetails?: {
    text: string;
    exception?: { description?: string };
    executionContextId?: number;
  };
  url?: string;
  message?: string;
  requestId?: string;
  documentURL?: string;
  response?: { status: number; url: string };
  errorText?: string;
}

const tabs = new Map<number, Logs>();

export function logOf(tabId: number, log: Log, site: string): string[] {
  return (tabs.get(tabId)?.[log] ?? []).flatMap((line) => (line.site === site ? line.text : []));
}

export function forgetLogs(tabId: number): void {
  tabs.delete(tabId);
}

export function record(tabId: number, method: string, news: News): void {
  const { context, type, args = [], exceptionDetails: thrown, requestId, response } = news;
  const logs: Logs = tabs.get(tabId) ?? { console: [], network: [], sites: new Map() };
  const { sites } = logs;
  tabs.set(tabId, logs);
  function add(log: Log, site: string | undefined, text: string): void {
    logs[log] = [...logs[log].slice(1 - KEPT_LINES), { site, text: text.slice(0, 1000) }];
  }

  switch (method) {
    case 'Runtime.executionContextCreated':
      return void sites.set(context?.id, context?.origin);
    case 'Runtime.consoleAPICalled': {
      const words = args.map(({ value, description }) => description ?? String(value));
      return add('console', sites.get(news.executionContextId), `${type}: ${words.join(' ')}`);
    }
    case 'Runtime.exceptionThrown': {
      const what = thrown?.exception?.description ?? thrown?.text;
      return add('console', sites.get(thrown?.executionContextId), `uncaught: ${what}`);
    }
    case 'Page.javascriptDialogOpening':
      return add('console', siteOf(news.url), `dismissed ${type}: ${news.message}`);
    case 'Network.requestWillBeSent':
      return void sites.set(requestId, siteOf(news.documentURL));
    case 'Network.responseReceived':
    case 'Network.loadingFailed': {
      const outcome = response ? `${response.status} ${response.url}` : `failed: ${news.errorText}`;
      add('network', sites.get(requestId), outcome);
      sites.delete(requestId);
    }
  }
}

const siteOf = (url = ''): string | undefined =>
  URL.canParse(url) ? new URL(url).origin : undefined;
