import * as z from 'zod';

/** What is switched on for a project, beyond the tools that are always there. */
export const ToolSwitches = z.strictObject({
  browser: z.boolean(),
  gemini: z.boolean(),
  phones: z.boolean(),
  /** `session_search` covers all projects. */
  searchAll: z.boolean(),
});
export type ToolSwitches = z.infer<typeof ToolSwitches>;

export interface Tab {
  tabId: number;
  url: string;
  incognito: boolean;
}

/** What the daemon asks of the extension, for one session. */
export type BrowserCommand = { sessionId: string } & (
  | { type: 'tabs' }
  | { type: 'open'; incognito: boolean }
  | { type: 'close'; tabId: number }
  | { type: 'navigate'; tabId: number; url: string }
  /** These are refused unless the tab is still at the site that was approved. */
  | {
      type: 'devtools';
      tabId: number;
      site: string;
      method: string;
      params: Record<string, unknown>;
    }
  | { type: 'log'; tabId: number; site: string; log: 'console' | 'network' }
);

export const NATIVE_HOST = 'app.reins.bridge';
