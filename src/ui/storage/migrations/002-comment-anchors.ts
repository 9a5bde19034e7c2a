import type { StoredData } from '../migrate.ts';

const KEY = 'reins.comments';

/** A comment named its line in words, as in `a.ts, removed line 3`. Now each part is a field. */
export function commentAnchors({ local }: StoredData): void {
  const saved = local.get(KEY);
  if (saved === undefined) return;
  const comments = (JSON.parse(saved) as { place: string }[]).map(
    ({ place, ...comment }, index) => {
      const [, path = place, removed, number = 0] =
        /^(.*), (removed )?line (\d+)$/s.exec(place) ?? [];
      const anchor = { number: Number(number), above: [], below: [] };
      return { ...comment, ...anchor, id: String(index), path, isRemoved: removed !== undefined };
    },
  );
  local.set(KEY, JSON.stringify(comments));
}
