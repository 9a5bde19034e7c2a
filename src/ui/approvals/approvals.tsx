import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Approval } from '../../protocol/approvals.ts';
import { ApprovalCard } from './approval-card.tsx';
import { headline, subject } from './request.tsx';

/** One card is open at a time, the oldest unless the person picks another. */
export function Approvals({ approvals }: { approvals: Approval[] }): ReactNode {
  const [pickedId, setPickedId] = useState<string>();
  const open = approvals.find(({ approvalId }) => approvalId === pickedId) ?? approvals[0];
  if (!open) return null;
  const others = approvals.filter((approval) => approval !== open);
  return (
    <>
      <ApprovalCard key={open.approvalId + open.digest} approval={open} />
      {others.length > 0 && (
        <ul aria-label="Also waiting" className="card p-1">
          {others.map((approval) => (
            <li key={approval.approvalId}>
              <button
                type="button"
                className="line px-2.5"
                onClick={() => setPickedId(approval.approvalId)}
              >
                <span className="shrink-0">{headline(approval)}</span>
                <span className="flex-1 truncate text-muted">{subject(approval)}</span>
                <ChevronRight className="text-muted" />
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
