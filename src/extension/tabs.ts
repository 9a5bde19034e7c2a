/** Which tabs agents may use. Chrome ends this worker at will, so that is kept in its session storage. */
import type { Tab } from '../protocol/tools.ts';

/** In place of a session's id: the person gave the tab, for any session to use. */
const GIVEN = 'given';

const holders = (): Promise<Record<string, string | undefined>> => chrome.storage.session.get();

export async function hold(tabId: number, holder: string): Promise<void> {
  await chrome.storage.session.set({ [tabId]: holder });
  await mark(tabId);
}

export async function release(tabId: number): Promise<void> {
  await chrome.storage.session.remove(String(tabId));
  await Promise.allSettled([chrome.debugger.detach({ tabId }), mark(tabId)]);
}

export async function giveOrTakeBack(tabId: number): Promise<void> {
  await ((await holders())[tabId] ? release(tabId) : hold(tabId, GIVEN));
}

/** Chrome clears a badge with each new page. */
export async function mark(tabId: number): Promise<void> {
  await chrome.action.setBadgeText({ tabId, text: (await holders())[tabId] ? 'ON' : '' });
}

export async function tabsOf(sessionId: string): Promise<Tab[]> {
  const [held, all] = await Promise.all([holders(), chrome.tabs.query({})]);
  return all.flatMap(({ id: tabId = -1, url = '', title = '' }) =>
    [sessionId, GIVEN].includes(held[tabId] ?? '') ? { tabId, url, title } : [],
  );
}

export async function openTab(sessionId: string, incognito: boolean): Promise<number> {
  // Without this, Chrome makes no window and gives no error.
  if (incognito && !(await chrome.extension.isAllowedIncognitoAccess())) {
    throw new Error(
      'Chrome does not allow Reins in incognito. The user can turn on "Allow in Incognito" in the extension\'s details, at chrome://extensions.',
    );
  }
  const url = 'about:blank';
  const window = (await chrome.windows.getAll({ windowTypes: ['normal'] })).find(
    (one) => one.incognito === incognito,
  );
  const tab = window
    ? await chrome.tabs.create({ url, windowId: window.id })
    : (await chrome.windows.create({ url, incognito }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Error('Chrome opened no tab.');
  await hold(tab.id, sessionId);
  return tab.id;
}
