import type { ChangedFile } from '../../protocol/changes.ts';
import type { Result } from '../../protocol/methods.ts';

interface Section {
  title?: string;
  isStaged: boolean;
  files: ChangedFile[];
}

/** Once anything is staged, the first section is exactly what a commit will hold. */
export function sectionsOf({ files, parts }: Result<'changes.get'>): Section[] {
  if (!parts) return [{ isStaged: false, files }];
  const sections = [
    { title: 'Staged: goes into the commit', isStaged: true, files: parts.staged },
    { title: 'Not staged: stays out of the commit', isStaged: false, files: parts.unstaged },
  ];
  return sections.filter((section) => section.files.length > 0);
}
