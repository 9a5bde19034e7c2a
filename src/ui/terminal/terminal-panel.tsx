import { use, useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { PanelFrame } from '../panel/panel-frame.tsx';
import { isTouch } from '../state/media.ts';
import { Place } from '../state/session-views.ts';
import { useStore } from '../state/use-store.ts';
import { attach, type Attached } from './attach.ts';

/** What a phone's keyboard lacks. */
const KEYS = {
  Esc: '\x1b',
  Tab: '\t',
  '←': '\x1b[D',
  '↑': '\x1b[A',
  '↓': '\x1b[B',
  '→': '\x1b[C',
  '|': '|',
};

export function TerminalPanel(): ReactNode {
  const [shell, setShell] = useState(0);
  return (
    <PanelFrame title="Terminal">
      <Shell key={shell} onAgain={() => setShell(shell + 1)} />
    </PanelFrame>
  );
}

function Shell({ onAgain }: { onAgain: () => void }): ReactNode {
  const { sessionId } = use(Place).timeline;
  const element = useRef<HTMLDivElement>(null);
  const attached = useRef<Attached>(null);
  const [ending, setEnding] = useState<string>();
  const [control, setControl] = useState(false);
  const withControl = useEffectEvent((typed: string) => {
    setControl(false);
    return control && typed.length === 1 ? String.fromCharCode(typed.charCodeAt(0) & 31) : typed;
  });

  useEffect(() => {
    if (!element.current) return undefined;
    const shell = attach(element.current, sessionId, (typed) => withControl(typed));
    attached.current = shell;
    shell.ended.then(
      () => setEnding('The shell has exited.'),
      (error: unknown) => setEnding(messageOf(error)),
    );
    return () => shell.detach();
  }, [sessionId]);

  function press(typed: string): void {
    const { terminal } = attached.current ?? {};
    // Editors and pagers ask for other codes for the arrows.
    terminal?.input(terminal.modes.applicationCursorKeysMode ? typed.replace('[', 'O') : typed);
  }

  return (
    <>
      <div className="min-h-0 flex-1 bg-[#121214] p-2">
        <div ref={element} className="h-full overflow-hidden font-mono" />
      </div>
      {ending && (
        <div className="bar border-t pl-4 text-sm">
          <p role="status" className="flex-1">
            {ending}
          </p>
          <button type="button" className="button" onClick={onAgain}>
            New shell
          </button>
        </div>
      )}
      {useStore(isTouch) && (
        <div
          role="group"
          aria-label="Keys"
          className="flex shrink-0 justify-between border-t p-1"
          onMouseDown={(event) => event.preventDefault()}
        >
          <button
            type="button"
            aria-pressed={control}
            className="button quiet aria-pressed:bg-hover aria-pressed:text-link"
            onClick={() => setControl(!control)}
          >
            Ctrl
          </button>
          {Object.entries(KEYS).map(([label, typed]) => (
            <button key={label} type="button" className="button quiet" onClick={() => press(typed)}>
              {label}
            </button>
          ))}
        </div>
      )}
    </>
  );
}
