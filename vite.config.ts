import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** The daemon serves the `.br` or `.gz` file that lies beside a file, and compresses nothing. */
function precompress(): Plugin {
  return {
    name: 'precompress',
    async writeBundle({ dir = '' }, bundle) {
      const written = Object.values(bundle).map(async (file) => {
        const path = join(dir, file.fileName);
        const content = file.type === 'chunk' ? file.code : file.source;
        // The best quality is slow, and only pays for what the first load waits for.
        const quality = file.fileName.includes('/worker/') ? 5 : 11;
        const params = { [constants.BROTLI_PARAM_QUALITY]: quality };
        await writeFile(`${path}.br`, await promisify(brotliCompress)(content, { params }));
        await writeFile(`${path}.gz`, await promisify(gzip)(content));
      });
      await Promise.all(written);
    },
  };
}

const workerFile = 'assets/worker/[name]-[hash].js';

export default defineConfig({
  root: 'src/ui',
  plugins: [react(), tailwindcss(), precompress()],
  worker: {
    format: 'es',
    rolldownOptions: { output: { entryFileNames: workerFile, chunkFileNames: workerFile } },
  },
  build: {
    outDir: '../../dist/ui',
    emptyOutDir: true,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // Some grammars are large. The size of the first load has a test of its own.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: 'app', tags: ['$initial'] }] } },
    },
  },
});
