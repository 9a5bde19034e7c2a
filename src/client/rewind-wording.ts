import type { LeftFile } from '../protocol/changes.ts';

const REASONS: Record<LeftFile['reason'], string> = {
  'not-agent': 'Changed by you or another program',
  clash: 'Changed again since, in the same place',
  unsure: 'Reins cannot be sure that only the agent changed it',
  'not-kept': 'Not in the checkpoints: a secret, unreadable, or over 20 MB',
};

/** The files that a rewind leaves as they are, grouped under the reason in words. */
export function groupByReason(left: LeftFile[]): { reason: string; paths: string[] }[] {
  return [...Map.groupBy(left, ({ reason }) => reason)].map(([reason, files]) => ({
    reason: REASONS[reason],
    paths: files.map(({ path }) => path),
  }));
}
