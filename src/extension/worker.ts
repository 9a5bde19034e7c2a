/** Carries out the daemon's commands, in the tabs that agents may use and in no others. */
import { messageOf } from '../protocol/errors.ts';
import { NATIVE_HOST, type BrowserCommand } from '../protocol/tools.ts';
import { logOf, record } from './logs.ts';
import { attach, giveOrTakeBack, inherit, mark, openTab, release, tabsOf } from './tabs.ts';

const LOAD_MS = 20_000;

let port: chrome.runtime.Port | undefined;

function connect(): void {
  if (port) return;
  const host = (port = chrome.runtime.connectNative(NATIVE_HOST));
  host.onMessage.addListener(({ id, command }: { id: string; command: BrowserCommand }) => {
    obey(command).then(
      (result) => host.postMessage({ id, result }),
      (error: unknown) => host.postMessage({ id, error: messageOf(error) }),
    );
  });
  host.onDisconnect.addListener(() => {
    console.warn(chrome.runtime.lastError?.message);
    port = undefined;
  });
}

async function obey(command: BrowserCommand): Promise<unknown> {
  if (command.type === 'tabs') return tabsOf(command.sessionId);
  if (command.type === 'open') return openTab(command.sessionId, command.incognito);
  const { tabId } = command;
  const tab = (await tabsOf(command.sessionId)).find((one) => one.tabId === tabId);
  if (!tab) throw new Error(`Tab ${tabId} is not this session's to use.`);
  if ('site' in command && new URL(tab.url).origin !== command.site)
    throw new Error('The tab has gone to another site. Take a new snapshot.');
  if (command.type === 'close') return chrome.tabs.remove(tabId);

  await attach(tabId);
  if (command.type === 'log') return logOf(tabId, command.log, command.site);
  if (command.type === 'navigate') return navigate(tabId, command.url);
  return chrome.debugger.sendCommand({ tabId }, command.method, command.params);
}

/** Gives the address at which it ends up. */
async function navigate(tabId: number, url: string): Promise<string | undefined> {
  const deadline = Date.now() + LOAD_MS;
  // Until the site answers, Chrome holds back whatever else is asked of the page.
  const timer = setTimeout(
    () => void chrome.debugger.sendCommand({ tabId }, 'Page.stopLoading'),
    LOAD_MS,
  );
  const { errorText } = (await chrome.debugger
    .sendCommand({ tabId }, 'Page.navigate', { url })
    .finally(() => clearTimeout(timer))) as { errorText?: string };
  if (errorText)
    throw new Error(`The page did not load: ${Date.now() < deadline ? errorText : 'no answer'}`);
  for (; ; await new Promise((resolve) => setTimeout(resolve, 50))) {
    const tab = await chrome.tabs.get(tabId);
    if ((tab.status === 'complete' && tab.url !== 'about:blank') || Date.now() > deadline)
      return tab.url;
  }
}

chrome.debugger.onEvent.addListener(({ tabId = -1 }, method, news = {}) => {
  record(tabId, method, news);
  // A dialog would hold up every later command.
  if (method === 'Page.javascriptDialogOpening')
    void chrome.debugger.sendCommand({ tabId }, 'Page.handleJavaScriptDialog', { accept: false });
});
chrome.debugger.onDetach.addListener(({ tabId = -1 }) => void release(tabId));
chrome.action.onClicked.addListener(({ id = -1 }) => void giveOrTakeBack(id));
chrome.tabs.onUpdated.addListener(
  (tabId, { status }) => void (status && mark(tabId).catch(() => undefined)),
);
chrome.webNavigation.onCreatedNavigationTarget.addListener(
  ({ tabId, sourceTabId }) => void inherit(tabId, sourceTabId),
);
chrome.runtime.onStartup.addListener(connect);
chrome.alarms.onAlarm.addListener(connect);
void chrome.alarms.create({ periodInMinutes: 0.5 });
connect();
