import { useState, type ReactNode } from 'react';
import { Dialog } from '../controls/dialog.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { useMay } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { GeneralSettings } from './general.tsx';
import { RemoteSettings } from './remote.tsx';

const pages = { General: GeneralSettings, Remote: RemoteSettings };
type Name = keyof typeof pages;

export function Settings(): ReactNode {
  const [chosen, setChosen] = useState<Name>('General');
  const may = { General: true, Remote: useMay('host') };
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
