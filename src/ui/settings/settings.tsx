import { useState, type ReactNode } from 'react';
import { Dialog } from '../controls/dialog.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { useMay } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { AgentSettings } from './agents.tsx';
import { GeneralSettings } from './general.tsx';
import { RemoteSettings } from './remote.tsx';
import { ToolSettings } from './tools.tsx';
import { UsageSettings } from './usage.tsx';

const pages = {
  General: GeneralSettings,
  Agents: AgentSettings,
  Usage: UsageSettings,
  Tools: ToolSettings,
  Remote: RemoteSettings,
};
type Name = keyof typeof pages;

export function Settings(): ReactNode {
  const [chosen, setChosen] = useState<Name>('General');
  const isOwner = useMay('own');
  const may = {
    General: true,
    Agents: isOwner,
    Usage: isOwner,
    Tools: isOwner,
    Remote: useMay('host'),
  };
  const names = (Object.keys(pages) as Name[]).filter((name) => may[name]);
  const Page = pages[chosen];
  return (
    <Dialog title="Settings" onClose={() => dialog.set(undefined)} wide>
      {names.length > 1 && (
        <Tabs label="Pages" names={names} chosen={chosen} onChoose={setChosen} />
      )}
      <Page />
    </Dialog>
  );
}
