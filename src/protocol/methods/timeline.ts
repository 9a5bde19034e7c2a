import * as z from 'zod';
import { Image } from '../messages.ts';
import { Part, Row } from '../rows.ts';
import { HistoryMark, Page, TimelineRef } from '../timeline.ts';
import { InSession, Nothing, query } from './declare.ts';

const Lease = z.strictObject({ lease: z.int() });

export const timelineMethods = {
  'image.read': query({
    does: 'Reads an image that a row names.',
    needs: 'view',
    params: InSession.extend({ imageId: z.string() }),
    result: Image,
  }),
  'timeline.page': query({
    does: 'Gives the newest rows, those just before a cursor, or those from a cursor or position on.',
    needs: 'view',
    params: TimelineRef.extend({ before: z.int().optional(), after: z.int().optional() }).refine(
      ({ before, after }) => before === undefined || after === undefined,
      'give `before` or `after`, not both',
    ),
    result: Page,
  }),
  'timeline.row': query({
    does: 'Gives the head of one row.',
    needs: 'view',
    params: TimelineRef.extend({ rowId: z.string() }),
    result: Row,
  }),
  'timeline.body': query({
    does: 'Gives a piece of one part of a row. Offsets count UTF-16 units.',
    needs: 'view',
    params: TimelineRef.extend({
      rowId: z.string(),
      part: Part,
      offset: z.int().min(0).optional(),
    }),
    result: z.object({ text: z.string(), length: z.number() }),
  }),
  'timeline.watch': query({
    does: 'Takes a lease under a number of your choice: a snapshot follows, then every change.',
    needs: 'view',
    params: TimelineRef.extend({ ...Lease.shape, since: HistoryMark.optional() }),
    result: Nothing,
  }),
  'timeline.renew': query({
    does: 'Keeps a lease for 30 s more, and gives the latest revision.',
    needs: 'view',
    sessionless: true,
    params: Lease,
    result: z.object({ revision: z.number() }),
  }),
  'timeline.release': query({
    does: 'Ends a lease.',
    needs: 'view',
    sessionless: true,
    params: Lease,
    result: Nothing,
  }),
} as const;
