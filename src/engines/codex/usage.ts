import type { Entry, TranscriptFact } from '../engine.ts';
import type { Line, Payload, Tokens } from './rollout-records.ts';

/** How far back a turn's context is looked for. Past that, the last one found will do. */
const MOST_EARLIER = 200;

/**
 * New files record each response under its id. Old ones have only running counts, which they
 * repeat.
 */
export function usageReader(): (
  line: Line,
  earlier: () => Iterable<Entry<Line>>,
) => TranscriptFact[] {
  let context: Payload | undefined;
  let hasRecords = false;
  return ({ type, timestamp, payload = {} }, earlier) => {
    hasRecords ||= type === 'token_usage_record';
    if (payload.usage && payload.response_id)
      return [factOf(payload.response_id, timestamp, payload.model, payload.usage)];
    if (payload.type !== 'token_count' || !payload.info || hasRecords) return [];
    const recent = () =>
      Iterator.from(earlier())
        .take(MOST_EARLIER)
        .map(({ line }) => line);
    const marker = recent().find(
      (line) => line.type === 'turn_context' || line.type === 'token_usage_record',
    );
    if (marker?.type === 'token_usage_record') return [];
    context = marker?.payload ?? context;
    const { total_token_usage: total, last_token_usage: last } = payload.info;
    const id = [
      total.input_tokens,
      total.cached_input_tokens,
      total.output_tokens,
      last.input_tokens,
      last.output_tokens,
    ].join(' ');
    // Two sessions can begin with the very same counts, and hardly go on with them.
    const isFirst = total.input_tokens === last.input_tokens;
    // The second turn repeats the first count, and would give it another id.
    const isSame = (line: Line): boolean =>
      line.payload?.info?.total_token_usage.input_tokens === total.input_tokens;
    if (isFirst && recent().some(isSame)) return [];
    return [
      factOf(
        isFirst ? `${id} ${marker?.payload?.turn_id ?? marker?.timestamp}` : id,
        timestamp,
        context?.model,
        last,
      ),
    ];
  };
}

function factOf(
  id: string,
  time: string | undefined,
  model: string | undefined,
  tokens: Tokens,
): TranscriptFact {
  const { input_tokens: input, cached_input_tokens: cached = 0, output_tokens: output } = tokens;
  return { type: 'usage', id, time, model, input: input - cached, cached, output, cost: null };
}
