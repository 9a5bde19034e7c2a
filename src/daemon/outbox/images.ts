import { hash } from 'node:crypto';
import { imageSize } from 'image-size';
import { ReinsError } from '../../protocol/errors.ts';
import { limits } from '../../protocol/limits.ts';
import type { Image } from '../../protocol/messages.ts';
import type { ImageRef } from '../../protocol/rows.ts';
import type { Database } from '../store/database.ts';

const MEDIA_TYPES: Record<string, Image['mediaType']> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

/** A header says nothing of what follows it. A PNG or JPEG may have other data after its end. */
const isWhole: Record<Image['mediaType'], (bytes: Buffer) => boolean> = {
  'image/png': (bytes) => bytes.includes('IEND'),
  'image/jpeg': (bytes) => bytes.includes('ffd9', bytes.indexOf('ffda', 0, 'hex'), 'hex'),
  'image/gif': (bytes) => bytes.subarray(-16).includes(';'),
  'image/webp': (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8,
};

/** An image stays in the conversation, so a bad one would fail every later turn. */
export function storeImage(appdata: Database, sessionId: string, image: Image): ImageRef {
  const bytes = Buffer.from(image.data, 'base64');
  const { mediaType, width, height } = measure(bytes);
  if (bytes.length > limits.imageBytes || Math.max(width, height) > limits.imagePixelsPerSide) {
    throw new ReinsError(
      'too-large',
      `An image is ${width}×${height} pixels and ${bytes.length} bytes. Scale it down to ` +
        `${limits.imagePixelsPerSide} pixels a side and ${limits.imageBytes} bytes.`,
    );
  }
  if (!isWhole[mediaType](bytes))
    throw new ReinsError('invalid-params', 'An image is cut short. Save or download it again.');
  const imageId = hash('sha256', bytes, 'base64url');
  appdata.run('REPLACE INTO images VALUES (?, ?, ?, ?)', sessionId, imageId, mediaType, bytes);
  return { imageId, mediaType };
}

/** A message's images are in `appdata.db`, and those found in transcripts in `timeline.db`. */
export function readImage(stores: Database[], sessionId: string, imageId: string): Image {
  const sql = 'SELECT mediaType, bytes FROM images WHERE sessionId = ? AND imageId = ?';
  const stored = stores
    .values()
    .map((db) =>
      db.get<{ mediaType: Image['mediaType']; bytes: Uint8Array }>(sql, sessionId, imageId),
    )
    .find(Boolean);
  if (!stored) throw new ReinsError('not-found', `There is no image ${imageId} in this session.`);
  return { mediaType: stored.mediaType, data: Buffer.from(stored.bytes).toString('base64') };
}

/** The bytes say what an image is. File names and clipboards often lie. */
function measure(bytes: Buffer): { mediaType: Image['mediaType']; width: number; height: number } {
  const unusable = new ReinsError('invalid-params', 'An image is not a PNG, JPEG, GIF or WebP.');
  try {
    const { type = '', width, height } = imageSize(bytes);
    const mediaType = MEDIA_TYPES[type];
    if (mediaType) return { mediaType, width, height };
  } catch (error) {
    unusable.cause = error;
  }
  throw unusable;
}
