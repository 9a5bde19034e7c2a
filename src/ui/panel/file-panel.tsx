import { ExternalLink } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { IconButton } from '../controls/icon-button.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { relativeTo } from '../paths.ts';
import { act, useMay } from '../state/daemon.ts';
import { Place } from '../state/session-views.ts';
import { FileView } from './file-view.tsx';
import { PanelFrame } from './panel-frame.tsx';

export function FilePanel({ path, line }: { path: string; line: number | undefined }): ReactNode {
  const {
    cwd,
    timeline: { sessionId },
  } = use(Place);
  const isMarkdown = /\.(md|markdown)$/i.test(path);
  const [view, setView] = useState<'Preview' | 'Source'>(
    isMarkdown && !line ? 'Preview' : 'Source',
  );
  const note = (
    <div className="ml-auto flex">
      {isMarkdown && (
        <Tabs label="View" names={['Preview', 'Source']} chosen={view} onChoose={setView} />
      )}
      {useMay('host') && (
        <IconButton
          icon={ExternalLink}
          label="Open in my editor"
          onClick={() => act('file.edit', { sessionId, path, line })}
        />
      )}
    </div>
  );
  return (
    <PanelFrame title={relativeTo(cwd, path)} note={note} nested>
      <FileView path={path} line={line} rendered={view === 'Preview'} />
    </PanelFrame>
  );
}
