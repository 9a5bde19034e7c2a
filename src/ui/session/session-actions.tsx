import { FileDiff, FolderTree, Search, SquareTerminal } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Session } from '../../protocol/sessions.ts';
import { IconButton } from '../controls/icon-button.tsx';
import { MOD } from '../keys.ts';
import { useMay } from '../state/daemon.ts';
import { dialog } from '../state/dialog.ts';
import { isPhone } from '../state/media.ts';
import { toggleTool } from '../state/route.ts';
import { useStore } from '../state/use-store.ts';
import { SessionMenu } from './session-menu.tsx';

/** The owner's buttons in a session's header. A phone has room for one, and the rest go in the menu. */
export function SessionActions({ session }: { session: Session }): ReactNode {
  const phone = useStore(isPhone);
  const actions = [
    { icon: FileDiff, label: 'Changes', keys: 'Shift+G', pick: () => toggleTool('changes') },
    { icon: FolderTree, label: 'Files', keys: 'P', pick: () => toggleTool('files') },
    ...(useMay('terminal')
      ? [{ icon: SquareTerminal, label: 'Terminal', keys: 'J', pick: () => toggleTool('terminal') }]
      : []),
    { icon: Search, label: 'Search this session', keys: 'F', pick: () => dialog.set('find') },
  ];
  const room = phone ? 1 : actions.length;
  return (
    <>
      {actions.slice(0, room).map(({ icon, label, keys, pick }) => (
        <IconButton
          key={label}
          icon={icon}
          label={label}
          title={`${label} (${MOD}+${keys})`}
          onClick={pick}
        />
      ))}
      <SessionMenu session={session} first={actions.slice(room)} />
    </>
  );
}
