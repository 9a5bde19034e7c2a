import { frameLoop, QRCanvas, rearCamera } from 'qr/dom.js';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import { showError } from '../state/toast.ts';

export function Scanner({ onRead }: { onRead: (text: string) => void }): ReactNode {
  const video = useRef<HTMLVideoElement>(null);
  const read = useEffectEvent((found: unknown) => typeof found === 'string' && onRead(found));
  useEffect(() => {
    if (!video.current) return undefined;
    const canvas = new QRCanvas();
    const started = rearCamera(video.current).then(
      (camera) => ({
        camera,
        stopLoop: frameLoop(() => void camera.readFrame(canvas, true).then((found) => read(found))),
      }),
      () => showError('The camera cannot be used. Paste the link instead.'),
    );
    return () =>
      void started.then((running) => {
        running?.stopLoop();
        running?.camera.stop();
      });
  }, []);
  return (
    <video
      ref={video}
      muted
      playsInline
      aria-label="Camera"
      className="aspect-square w-full rounded-xl bg-soft object-cover"
    />
  );
}
