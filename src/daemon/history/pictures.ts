/** The images that transcripts hold inline. Rows name them by the digest of their bytes. */
import type { Image } from '../../protocol/messages.ts';
import type { Database } from '../store/database.ts';

export function storePicture(
  db: Database,
  sessionId: string,
  { imageId, image }: { imageId: string; image: Image },
): void {
  const bytes = Buffer.from(image.data, 'base64');
  db.run(
    'INSERT OR IGNORE INTO images VALUES (?, ?, ?, ?)',
    sessionId,
    imageId,
    image.mediaType,
    bytes,
  );
}
