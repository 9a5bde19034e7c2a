import { hash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';
import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig, transformWithOxc, type Plugin } from 'vite';
import { buildStamp } from './scripts/build-stamp.ts';

const SERVICE_WORKER = 'src/ui/service-worker.ts';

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

/** It must lie at the root under one name, and know all the other files by theirs. */
function serviceWorker(): Plugin {
  return {
    name: 'service-worker',
    enforce: 'post',
    async generateBundle(_, bundle) {
      // Grammars are many, and code reads well enough without colours.
      const built = Object.keys(bundle).filter(
        (name) => name.startsWith('assets/') && !name.includes('/worker/'),
      );
      const files = ['/', '/icon.svg', ...built.map((name) => `/${name}`)];
      const app = JSON.stringify({ version: hash('sha256', files.join()).slice(0, 12), files });
      const source = (
        await transformWithOxc(await readFile(SERVICE_WORKER, 'utf8'), SERVICE_WORKER)
      ).code.replace('export {};', '');
      this.emitFile({
        type: 'asset',
        fileName: 'service-worker.js',
        source: `const APP = ${app};\n${source}`,
      });
    },
  };
}

/** The app knows its own build, and reads from `build.json` which build its host serves now. */
function stampBuild(): Plugin {
  const stamp = JSON.stringify(buildStamp());
  return {
    name: 'stamp-build',
    config: () => ({ define: { BUILD_STAMP: stamp } }),
    generateBundle() {
      this.emitFile({ type: 'asset', fileName: 'build.json', source: stamp });
    },
  };
}

const workerFile = 'assets/worker/[name]-[hash].js';

export default defineConfig({
  root: 'src/ui',
  plugins: [react(), tailwindcss(), stampBuild(), serviceWorker(), precompress()],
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
