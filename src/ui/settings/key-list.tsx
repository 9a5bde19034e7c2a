import type { ReactNode } from 'react';
import { Dialog } from '../controls/dialog.tsx';
import { MOD } from '../keys.ts';
import { dialog } from '../state/dialog.ts';

const keys = {
  'Send, into the running turn if there is one': ['Enter'],
  'Queue for a turn of its own': [MOD, 'Enter'],
  'New line': ['Shift', 'Enter'],
  'Recall an earlier message': ['↑'],
  'List the commands and skills': ['/'],
  'Name a file': ['@'],
  'Close the panel, or else stop the run': ['Esc'],
  'Go to the approval': [MOD, '.'],
  'Answer it, once there': ['1', '2', '3'],
  'Search, or go to a session': [MOD, 'K'],
  'Search this session': [MOD, 'F'],
  Changes: [MOD, 'Shift', 'G'],
  'Find a file': [MOD, 'P'],
  Terminal: [MOD, 'J'],
  'New session': [MOD, 'Shift', 'O'],
  'Show or hide the sidebar': [MOD, 'B'],
  'This list': ['?'],
};

export function KeyList(): ReactNode {
  return (
    <Dialog title="Keys" onClose={() => dialog.set(undefined)}>
      <dl className="text-sm">
        {Object.entries(keys).map(([does, pressed]) => (
          <div key={does} className="flex items-center justify-between gap-4 border-t py-2">
            <dt>{does}</dt>
            <dd className="flex gap-1 text-muted">
              {pressed.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
