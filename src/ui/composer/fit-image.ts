import { imageTypes, limits } from '../../protocol/limits.ts';
import type { Image } from '../../protocol/messages.ts';

/** How each format begins. A file's own type comes from its name, which may lie. */
const signatures: Record<Image['mediaType'], RegExp> = {
  'image/png': /^.PNG/s,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

/** The image as every engine takes it: untouched if it fits, else scaled and converted. */
export async function fitImage(file: File): Promise<Image> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(
      `${file.name} is not an image that this browser can read. Use PNG, JPEG, GIF or WebP.`,
    );
  });
  const scale = Math.min(1, limits.imagePixelsPerSide / Math.max(bitmap.width, bitmap.height));
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  const original = imageTypes.find((type) => signatures[type].test(start));
  if (original && scale === 1 && file.size <= limits.imageBytes) return encode(file, original);

  // PNG keeps a screenshot's text sharp. JPEG is for what is too large that way.
  for (const mediaType of ['image/png', 'image/jpeg'] as const) {
    const blob = await redraw(bitmap, scale, mediaType);
    if (blob.size <= limits.imageBytes) return encode(blob, mediaType);
  }
  throw new Error(`${file.name} is too large to send, even scaled down. Crop it and try again.`);
}

function redraw(bitmap: ImageBitmap, scale: number, type: string): Promise<Blob> {
  const scaled = (side: number): number => Math.max(1, Math.round(side * scale));
  const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
  const context = canvas.getContext('2d');
  if (!context) throw new Error('This browser cannot scale images. Attach a smaller one.');
  if (type === 'image/jpeg') {
    context.fillStyle = 'white';
    context.fillRect(0, 0, canvas.width, canvas.height);
  }
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type, quality: 0.85 });
}

async function encode(blob: Blob, mediaType: Image['mediaType']): Promise<Image> {
  return { mediaType, data: await base64Of(blob) };
}

export function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
