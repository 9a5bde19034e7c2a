import type { ReactNode } from 'react';
import { describeLimit } from '../../client/limits.ts';
import type { Limit } from '../../protocol/accounts.ts';

const NEARLY_USED = 80;

export function LimitBar({ limit }: { limit: Limit }): ReactNode {
  const used = Math.min(100, limit.usedPercent ?? 0);
  return (
    <div className="text-xs text-muted">
      <p className="truncate">{describeLimit(limit)}</p>
      {limit.usedPercent !== null && (
        <div className="mt-1 h-1 rounded-full bg-line">
          <div
            style={{ width: `${used}%` }}
            className={`h-full rounded-full ${used < NEARLY_USED ? 'bg-muted' : 'bg-warn'}`}
          />
        </div>
      )}
    </div>
  );
}
