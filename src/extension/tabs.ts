/**
 * Which tabs agents may use. Chrome ends this worker at will, so that is kept in its session
 * storage.
 */
import type { Tab } from '../protocol/tools.ts';
import { forgetLogs } from './logs.ts';

/** In place of a session's id: the person gave the tab, for any session to use. */
const GIVEN = 'given';

const attached = new Set<number>();

const holders = (): Promise<Record<string, string | undefined>> => chrome.storage.session.get();

export async function hold(tabId: number, holder: string): Promise<void> {
  await chrome.storage.session.set({ [tabId]: holder });
  await mark(tabId);
}

/** While it is attached, Chrome itself says that the tab is being driven, and offers to cancel. */
export async function attach(tabId: number): Promise<void> {
  if (attached.has(tabId)) return;
  const enable = (domain: string): Promise<unknown> =>
    chrome.debugger.sendCommand({ tabId }, `${domain}.enable`);
  // An earlier worker may have attached.
  await enable('Page').catch(() => chrome.debugger.attach({ tabId }, '1.3'));
  await Promise.all(['Page', 'Runtime', 'Network'].map(enable));
  attached.add(tabId);
}

export async function release(tabId: number): Promise<void> {
  attached.delete(tabId);
  forgetLogs(tabId);
  await chrome.storage.session.remove(String(tabId));
  await Promise.allSettled([chrome.debugger.detach({ tabId }), mark(tabId)]);
}

export async function giveOrTakeBack(tabId: number): Promise<void> {
  await ((await holders())[tabId] ? release(tabId) : hold(tabId, GIVEN));
}

/**
 * A tab that a session's own tab opens is that session's too. In a given one, the person may be at
 * work.
 */
export async function inherit(tabId: number, openerId: number): Promise<void> {
  const holder = (await holders())[openerId];
  if (holder && holder !== GIVEN) await hold(tabId, holder);
}

/** Chrome clears a badge with each new page. */
export async function mark(tabId: number): Promise<void> {
  await chrome.action.setBadgeText({ tabId, text: (await holders())[tabId] ? 'ON' : '' });
}

export async function tabsOf(sessionId: string): Promise<Tab[]> {
  const [held, all] = await Promise.all([holders(), chrome.tabs.query({})]);
  return all.flatMap(({ id: tabId = -1, url = '', incognito }) =>
    [sessionId, GIVEN].includes(held[tabId] ?? '') ? { tabId, url, incognito } : [],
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
