import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import sirv from 'sirv';

/** The built app, which lies beside the built program. */
export const APP_FOLDER = join(import.meta.dirname, 'ui');

/** The page carries the rest of its policy itself, so that any static host will do. */
const PAGE_HEADERS = new Map([
  ['Content-Security-Policy', "frame-ancestors 'none'"],
  ['X-Content-Type-Options', 'nosniff'],
]);

/** They hold nothing private, and were compressed when built. */
export function serveAppFiles(): RequestListener {
  return sirv(APP_FOLDER, {
    // Looks on disk for each request, which start-up is the quicker for.
    dev: true,
    single: true,
    etag: true,
    brotli: true,
    gzip: true,
    ignores: ['^/assets/'],
    setHeaders: (response, path) => {
      const isHashed = path.startsWith('/assets/');
      response.setHeaders(PAGE_HEADERS);
      response.setHeader('Cache-Control', isHashed ? 'max-age=31536000, immutable' : 'no-cache');
    },
  });
}
