const ACTIONS: Record<string, string> = {
  session_search: 'Search sessions',
  session_message: 'Message another session',
  session_start: 'Start a session',
  notify: 'Notify your devices',
  browser_tabs: 'List tabs',
  browser_open: 'Open a page',
  browser_close: 'Close a tab',
  browser_snapshot: 'Read a page',
  browser_click: 'Click in a page',
  browser_type: 'Type in a page',
  browser_scroll: 'Scroll a page',
  browser_screenshot: 'Look at a page',
  browser_log: 'Read a page’s log',
  browser_upload: 'Upload a file',
  gemini_ask: 'Ask Gemini',
  gemini_image: 'Have Gemini draw',
  phone_list: 'List phones',
  phone_screenshot: 'Look at a phone',
  phone_install: 'Install on a phone',
  phone_launch: 'Launch on a phone',
  phone_open: 'Open on a phone',
  phone_logs: 'Read a phone’s log',
  phone_tree: 'Read a phone’s screen',
  phone_tap: 'Tap on a phone',
  phone_swipe: 'Swipe on a phone',
  phone_type: 'Type on a phone',
};

/** What one of Reins's own tools does, in a person's words. Nothing for any other tool. */
export function actionOf(toolName: string): string | undefined {
  return ACTIONS[/^reins\.(\w+)$/.exec(toolName)?.[1] ?? ''];
}

/** Each field of a call as text, so that a message shows with its own lines and quotes. */
export function fieldsOf(input: string): [name: string, text: string][] {
  try {
    return Object.entries(JSON.parse(input) as object).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
  } catch {
    return [['input', input]];
  }
}
