import { useState, type ReactNode } from 'react';
import type { Image } from '../../protocol/messages.ts';
import { Dialog } from './dialog.tsx';

export function imageSource({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}

/** Its size is fixed, so nothing moves when the image arrives. A click shows the whole image. */
export function Thumbnail({ image }: { image: Image | undefined }): ReactNode {
  const [enlarged, setEnlarged] = useState(false);
  const frame = 'block size-16 overflow-hidden rounded-lg border bg-soft';
  if (!image) return <span className={frame} />;
  return (
    <>
      <button type="button" className={frame} onClick={() => setEnlarged(true)}>
        <img alt="Attached image" src={imageSource(image)} className="size-full object-cover" />
      </button>
      {enlarged && (
        <Dialog title="Attached image" onClose={() => setEnlarged(false)}>
          <img alt="" src={imageSource(image)} className="mx-auto rounded-lg" />
        </Dialog>
      )}
    </>
  );
}
