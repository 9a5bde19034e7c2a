import type { Git } from './git.ts';

export interface Setting {
  /** Git lower-cases it, apart from the middle part of `branch.Main.remote`. */
  name: string;
  value: string;
  /** It is in the repository's own configuration, and not the person's or the system's. */
  isOwn: boolean;
}

/** All that `git config` lists. A later setting overrides an earlier one of the same name. */
export async function readSettings(git: Git): Promise<Setting[]> {
  const fields = await git.list(['config', '-z', '--list', '--show-scope']);
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const scope = fields[2 * index];
    const [name = '', ...lines] = (fields[2 * index + 1] ?? '').split('\n');
    return { name, value: lines.join('\n'), isOwn: scope === 'local' || scope === 'worktree' };
  });
}

export function valueOf(settings: Setting[], name: string): string | undefined {
  return settings.findLast((setting) => setting.name === name)?.value;
}
