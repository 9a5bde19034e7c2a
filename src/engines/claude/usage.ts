import type { SDKRateLimitInfo } from '@anthropic-ai/claude-agent-sdk';
import type { Limit } from '../../protocol/accounts.ts';
import type { Entry, TranscriptFact } from '../engine.ts';
import type { Line } from './records.ts';

export function usageIn(line: Line, earlier: () => Iterable<Entry<Line>>): TranscriptFact[] {
  if (line.type === 'cost-state') return costsIn(line, earlier);
  const { id, model, usage } = line.message ?? {};
  if (line.type !== 'assistant' || !id || !usage || model === '<synthetic>') return [];
  const input = (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
  return [
    {
      type: 'usage',
      id,
      time: line.timestamp,
      model,
      input,
      cached: usage.cache_read_input_tokens ?? 0,
      output: usage.output_tokens ?? 0,
      cost: null,
    },
  ];
}

/** The cost is a running total, also across resumes, so it counts by what it has grown. */
function costsIn(
  { modelUsage = {}, startTime, hasUnknownModelCost }: Line,
  earlier: () => Iterable<Entry<Line>>,
): TranscriptFact[] {
  const lines = () => Iterator.from(earlier()).map(({ line }) => line);
  const time = lines().find(({ timestamp }) => timestamp)?.timestamp;
  const last = lines().find(({ type }) => type === 'cost-state');
  const before = last?.startTime === startTime ? last?.modelUsage : undefined;
  return Object.entries(hasUnknownModelCost ? {} : modelUsage).flatMap(
    ([model, { costUSD }]): TranscriptFact[] => {
      const cost = costUSD - (before?.[model]?.costUSD ?? 0);
      return cost > 0
        ? [
            {
              type: 'usage',
              id: `${startTime} ${model} ${costUSD}`,
              time,
              model: model.replace(/\[.*\]$/, ''),
              input: 0,
              cached: 0,
              output: 0,
              cost,
            },
          ]
        : [];
    },
  );
}

type Window = Pick<SDKRateLimitInfo, 'utilization' | 'resetsAt'>;
/** `unifiedWindows` is missing from the types. Without it, use is told only with a warning. */
type LimitInfo = SDKRateLimitInfo & { unifiedWindows?: Record<string, Window> };

/** A refusal that names none is a busy server, and says nothing of use. */
export function limitsOf(info: LimitInfo): Limit[] {
  const { rateLimitType: named, status, unifiedWindows: windows = {} } = info;
  const told = named && {
    [named]: { ...info, ...windows[named], ...(status === 'rejected' && { utilization: 1 }) },
  };
  return Object.entries<Window>({ ...windows, ...told }).map(windowOf);
}

function windowOf([type, { utilization, resetsAt }]: [string, Window]): Limit {
  return {
    name: type.replace('five_hour', '5 hours').replace('seven_day', '7 days').replaceAll('_', ' '),
    usedPercent: utilization === undefined ? null : utilization * 100,
    resetsAt: resetsAt ? resetsAt * 1000 : null,
  };
}
