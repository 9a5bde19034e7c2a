import { use, type ReactNode } from 'react';
import { Thumbnail } from '../controls/thumbnail.tsx';
import { Place } from '../state/session-views.ts';
import { useQuery } from '../state/use-query.ts';

export function StoredImage({ imageId }: { imageId: string }): ReactNode {
  const { sessionId } = use(Place).timeline;
  return <Thumbnail image={useQuery('image.read', { sessionId, imageId }).result} />;
}
