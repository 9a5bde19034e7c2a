import { ChevronRight, CornerLeftUp, Folder, History } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { Dialog } from '../controls/dialog.tsx';
import { baseName } from '../paths.ts';
import { connection, sessions } from '../state/daemon.ts';
import { isTouch } from '../state/media.ts';
import { useQuery } from '../state/use-query.ts';
import { useStore } from '../state/use-store.ts';

const RECENT_PROJECTS = 5;

interface Props {
  start: string | undefined;
  onPick: (cwd: string) => void;
  onClose: () => void;
}

export function FolderPicker({ start, onPick, onClose }: Props): ReactNode {
  const recent = [...new Set(useStore(sessions)?.map(({ cwd }) => cwd))].slice(0, RECENT_PROJECTS);
  const [browsed, setBrowsed] = useState(start);
  const [typed, setTyped] = useState<string>();
  const [failure, setFailure] = useState<string>();
  const { result: listing, error } = useQuery('folder.list', { path: browsed });
  const path = typed ?? listing?.path ?? browsed ?? '';

  function browse(folder: string): void {
    setBrowsed(folder);
    setTyped(undefined);
    setFailure(undefined);
  }

  function pick(folder: string): void {
    connection.call('project.inspect', { cwd: folder }).then(
      ({ cwd }) => {
        onPick(cwd);
        onClose();
      },
      (cause: unknown) => setFailure(messageOf(cause)),
    );
  }

  return (
    <Dialog title="Choose a folder" onClose={onClose}>
      <form
        className="flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          pick(path.trim());
        }}
      >
        <input
          aria-label="Folder path"
          data-autofocus={isTouch.get() ? undefined : true}
          autoCapitalize="off"
          spellCheck={false}
          value={path}
          onChange={({ target }) => setTyped(target.value)}
          className="field"
        />
        <button className="button accent" disabled={!path.trim()}>
          Choose
        </button>
      </form>
      {(failure ?? error) && (
        <p role="alert" className="text-sm wrap-anywhere text-bad">
          {failure ?? error}
        </p>
      )}
      {recent.length > 0 && (
        <Section title="Recent">
          {recent.map((cwd) => (
            <button key={cwd} type="button" className="line" onClick={() => pick(cwd)}>
              <History className="text-muted" />
              <span className="shrink-0">{baseName(cwd)}</span>
              <span className="truncate text-muted">{cwd}</span>
            </button>
          ))}
        </Section>
      )}
      <Section title="Browse">
        <div className="scroller h-56">
          {listing?.parent && (
            <button
              type="button"
              className="line text-muted"
              onClick={() => browse(listing.parent ?? '')}
            >
              <CornerLeftUp /> Up to {baseName(listing.parent)}
            </button>
          )}
          {listing?.folders.map((folder) => (
            <button
              key={folder.path}
              type="button"
              className="line"
              onClick={() => browse(folder.path)}
            >
              <Folder className="text-muted" />
              <span className="flex-1 truncate">{folder.name}</span>
              <ChevronRight className="text-muted" />
            </button>
          ))}
          {listing?.folders.length === 0 && (
            <p className="p-2 text-sm text-muted">No folders in here.</p>
          )}
        </div>
      </Section>
    </Dialog>
  );
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="-mx-2">
      <h3 className="px-2 pb-1 text-xs font-medium text-muted">{title}</h3>
      {children}
    </section>
  );
}
