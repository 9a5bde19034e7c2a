import type { ReactNode } from 'react';

const NEARLY_FULL = 85;

export function ContextMeter({ used, size }: { used: number; size: number }): ReactNode {
  const percent = Math.min(100, Math.round((100 * used) / size));
  const label = `Context ${percent}% full: ${used.toLocaleString('en')} of ${size.toLocaleString('en')} tokens. /compact frees some.`;
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox="0 0 16 16"
      fill="none"
      strokeWidth="2.5"
      className="mx-1.5 size-4 shrink-0 -rotate-90"
    >
      <title>{label}</title>
      <circle cx="8" cy="8" r="6" className="stroke-line-strong" />
      <circle
        cx="8"
        cy="8"
        r="6"
        pathLength="100"
        strokeDasharray={`${percent} 100`}
        className={percent < NEARLY_FULL ? 'stroke-muted' : 'stroke-warn'}
      />
    </svg>
  );
}
