import { useState } from 'react';
import type { Row } from '../../protocol/rows.ts';
import { foldRows, type Item } from './items.ts';

interface Items {
  items: Item[];
  /** Items were added or dropped in front, and scrolling has not rested since. */
  shifting: boolean;
  onScrollEnd: () => void;
}

/**
 * The items to draw. After a prepend, virtua keeps the distance from the end until scrolling rests,
 * so a row that grew meanwhile would move the one being read. Other changes wait for that rest.
 */
export function useItems(rows: readonly Row[], following: boolean): Items {
  const [shown, setShown] = useState(() => ({ rows, items: foldRows(rows), shifting: false }));

  if (following) {
    if (rows !== shown.rows) setShown({ rows, items: foldRows(rows), shifting: false });
  } else if (rows !== shown.rows) {
    const older = rows.filter(({ position }) => position < (shown.rows[0]?.position ?? -Infinity));
    const kept = shown.rows.filter(({ position }) => position >= (rows[0]?.position ?? Infinity));
    if (older.length > 0 || (kept.length > 0 && kept.length < shown.rows.length)) {
      const widened = [...older, ...kept];
      const items = foldRows(widened, shown.items);
      setShown({
        rows: widened,
        items,
        shifting: shown.shifting || items.length !== shown.items.length,
      });
    } else if (!shown.shifting) {
      setShown({ rows, items: foldRows(rows, shown.items), shifting: false });
    }
  }

  const onScrollEnd = (): void =>
    setShown((now) => (now.shifting ? { ...now, shifting: false } : now));
  return { items: shown.items, shifting: shown.shifting, onScrollEnd };
}
