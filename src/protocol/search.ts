import * as z from 'zod';
import { RowKind } from './rows.ts';

/** A row matches if it holds every word of `text`, each anywhere, in any case. Nothing is syntax. */
export const Search = z.strictObject({
  text: z.string().trim().min(1, 'give some text to search for').max(1000),
  sessionId: z.string().optional(),
  cwd: z.string().optional(),
  engine: z.string().optional(),
  kind: RowKind.optional(),
  limit: z.int().min(1, 'must be at least 1').max(1000, 'must be 1000 at most').optional(),
});
export type Search = z.infer<typeof Search>;

export const Hit = z.object({
  sessionId: z.string(),
  subagent: z.string().optional(),
  rowId: z.string(),
  position: z.number(),
  kind: RowKind,
  snippet: z.string(),
  /** Where the words are in `snippet`. */
  marks: z.array(z.object({ start: z.number(), end: z.number() })),
});
export type Hit = z.infer<typeof Hit>;

/** Transcripts are read and indexed in the background. A search covers what is done. */
export const Indexing = z.object({ sessionsLeft: z.number(), percent: z.number() });
export type Indexing = z.infer<typeof Indexing>;
