import {
  Archive,
  Download,
  FolderX,
  Forward,
  GitFork,
  History,
  Mail,
  Pencil,
  Pin,
  SquareTerminal,
  Trash2,
  UserPlus,
} from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Params } from '../../protocol/methods.ts';
import type { Session } from '../../protocol/sessions.ts';
import { Menu, type MenuItem } from '../controls/menu.tsx';
import { onDemand } from '../controls/on-demand.tsx';
import { act, connection, useMay } from '../state/daemon.ts';
import { engines } from '../state/engines.ts';
import { navigate } from '../state/route.ts';
import { showError } from '../state/toast.ts';
import { useStore } from '../state/use-store.ts';
import { fork, handOff } from './fork.ts';

const dialogs = {
  rename: onDemand(async () => (await import('./session-dialogs.tsx')).Rename),
  handBack: onDemand(async () => (await import('./session-dialogs.tsx')).HandBack),
  share: onDemand(async () => (await import('../remote/share-dialog.tsx')).Share),
  removeWorktree: onDemand(async () => (await import('./session-dialogs.tsx')).RemoveWorktree),
  rewound: onDemand(async () => (await import('./rewound-files.tsx')).RewoundFiles),
  delete: onDemand(async () => (await import('./session-dialogs.tsx')).Delete),
};

export function SessionMenu({
  session,
  first,
}: {
  session: Session;
  first: MenuItem[];
}): ReactNode {
  const { sessionId, pinned, archived } = session;
  const [open, setOpen] = useState<keyof typeof dialogs>();
  const others = useStore(engines)?.engines.filter(({ engine }) => engine !== session.engine) ?? [];
  const mayShare = useMay('host');
  const OpenDialog = open && dialogs[open];
  const organize = (change: Omit<Params<'session.organize'>, 'sessionId'>): void =>
    act('session.organize', { sessionId, ...change });

  function markUnread(): void {
    // A session on screen is read at once.
    navigate('/');
    organize({ unread: true });
  }

  return (
    <>
      <Menu
        label="More"
        items={[
          ...first,
          { icon: GitFork, label: 'Fork', pick: () => fork(sessionId) },
          { icon: Pencil, label: 'Rename', pick: () => setOpen('rename') },
          { icon: Pin, label: pinned ? 'Unpin' : 'Pin', pick: () => organize({ pinned: !pinned }) },
          ...(mayShare ? [{ icon: UserPlus, label: 'Share', pick: () => setOpen('share') }] : []),
          ...others.map(({ engine, label }) => ({
            icon: Forward,
            label: `Hand off to ${label}`,
            pick: () => handOff(sessionId, engine),
          })),
          { icon: History, label: 'Recover rewound files', pick: () => setOpen('rewound') },
          { icon: Mail, label: 'Mark as unread', pick: markUnread },
          {
            icon: SquareTerminal,
            label: 'Continue in a terminal',
            pick: () => setOpen('handBack'),
          },
          {
            icon: Download,
            label: 'Export as Markdown',
            pick: () => void download(session).catch(showError),
          },
          {
            icon: Archive,
            label: archived ? 'Unarchive' : 'Archive',
            pick: () => organize({ archived: !archived }),
          },
          ...(session.worktreeOf && !session.worktreeRemoved
            ? [
                {
                  icon: FolderX,
                  label: 'Remove worktree',
                  pick: () => setOpen('removeWorktree'),
                },
              ]
            : []),
          { icon: Trash2, label: 'Delete', pick: () => setOpen('delete') },
        ]}
      />
      {OpenDialog && <OpenDialog session={session} onClose={() => setOpen(undefined)} />}
    </>
  );
}

async function download({ sessionId, title }: Session): Promise<void> {
  const { exportMarkdown } = await import('../../client/markdown-export.ts');
  const pieces = await Array.fromAsync(exportMarkdown(connection, sessionId));
  const href = URL.createObjectURL(new Blob(pieces, { type: 'text/markdown' }));
  Object.assign(document.createElement('a'), { href, download: `${title}.md` }).click();
  URL.revokeObjectURL(href);
}
