import { defineConfig } from 'tsdown';
import { buildStamp } from './scripts/build-stamp.ts';

export default defineConfig([
  {
    entry: {
      cli: 'src/cli/main.ts',
      'agent-host': 'src/engines/claude/agent-host.ts',
      'check-database': 'src/daemon/store/check-database.ts',
      'forget-in-backups': 'src/daemon/upkeep/forget-in-backups.ts',
      'keychain-request': 'src/platform/keychain-request.ts',
      'fork-session': 'src/engines/claude/fork-session.ts',
    },
    define: { BUILD_STAMP: JSON.stringify(buildStamp()) },
    platform: 'node',
    target: 'node24',
    // The SDK is not ours to redistribute, and it finds its engine relative to its own files.
    deps: {
      neverBundle: ['@anthropic-ai/claude-agent-sdk', '@lydell/node-pty', '@napi-rs/keyring'],
      onlyBundle: false,
    },
    // dist/ also holds the app, and a daemon that outlives a rebuild still loads chunks from it.
    clean: false,
    hash: false,
    outputOptions: { minifyInternalExports: false },
    fixedExtension: false,
    dts: false,
    logLevel: 'warn',
  },
  {
    entry: 'src/extension/worker.ts',
    outDir: 'dist/extension',
    platform: 'browser',
    copy: ['src/extension/manifest.json', 'src/ui/public/icon-512.png'],
    dts: false,
    logLevel: 'warn',
  },
]);
