import { isLoopback } from '../../protocol/addresses.ts';
import type { toolMethods } from '../../protocol/methods/tools.ts';
import type { Peers } from '../rpc/peers.ts';
import type { Handlers } from '../rpc/router.ts';
import { realFolder } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { Bridge } from './browser/bridge.ts';
import { browserTools } from './browser/tools.ts';
import type { Catalogue } from './catalogue.ts';
import { geminiTools } from './gemini.ts';
import { phoneTools } from './phones.ts';
import { sessionTools } from './session-tools.ts';

const GEMINI_KEY = 'gemini-key';

type Around = Omit<Parameters<typeof sessionTools>[0], 'sessions'> & {
  peers: Peers;
  port: number;
  appOrigin(): string | undefined;
};

/** Fills the catalogue, and serves its settings. */
export function startTools(
  catalogue: Catalogue,
  workspace: Workspace,
  around: Around,
): Pick<Handlers, keyof typeof toolMethods> {
  const { sessions, secrets, environment, reinsHome } = workspace;
  const bridge = new Bridge(around.peers);
  const isReins = (url: URL): boolean =>
    (isLoopback(url.host) && Number(url.port) === around.port) || url.origin === around.appOrigin();
  catalogue.add([
    ...sessionTools({ ...around, sessions }),
    ...browserTools({ bridge, reinsHome, isReins }),
    ...geminiTools({
      hasKey: () => secrets.has(GEMINI_KEY),
      readKey: () => secrets.read(GEMINI_KEY),
      environment,
      reinsHome,
    }),
    ...phoneTools(environment, reinsHome),
  ]);

  return {
    'tools.get': ({ cwd }) => ({
      switches: catalogue.switches(realFolder(cwd)),
      hasGeminiKey: secrets.has(GEMINI_KEY),
      hasBrowser: bridge.isConnected,
    }),
    'tools.set': ({ cwd, switches, geminiKey: key }) => {
      if (switches) catalogue.setSwitches(realFolder(cwd), switches);
      if (key) secrets.write(GEMINI_KEY, key);
      if (key === null) secrets.remove(GEMINI_KEY);
    },
    'browser.attach': (_, peer) => bridge.attach(peer),
    'browser.reply': (reply) => bridge.reply(reply),
  };
}
