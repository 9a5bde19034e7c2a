import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';

const { platform, arch } = process;
const EXE = platform === 'win32' ? '.exe' : '';

const CODEX_TARGETS: Record<string, string> = {
  'darwin-arm64': 'aarch64-apple-darwin',
  'darwin-x64': 'x86_64-apple-darwin',
  'linux-arm64': 'aarch64-unknown-linux-musl',
  'linux-x64': 'x86_64-unknown-linux-musl',
  'win32-arm64': 'aarch64-pc-windows-msvc',
  'win32-x64': 'x86_64-pc-windows-msvc',
};

/** Codex's native executable, without the Node script that its package puts in front of it. */
export function codexBinary(): string | undefined {
  const system = `${platform}-${arch}`;
  const target = CODEX_TARGETS[system];
  if (!target) return undefined;
  const file = `@openai/codex-${system}/vendor/${target}/bin/codex${EXE}`;
  return resolveThrough('@openai/codex/package.json', file);
}

/** Claude Code's native executable, from the Agent SDK's package for this system. */
export function claudeBinary(): string | undefined {
  const sdk = '@anthropic-ai/claude-agent-sdk';
  const build = (libc: string) =>
    resolveThrough(sdk, `${sdk}-${platform}-${arch}${libc}/claude${EXE}`);
  const [usual, musl] = [build(''), build('-musl')];
  // Some package managers install both, and each starts only with its own C library.
  if (usual && musl) return hasMusl() ? musl : usual;
  return usual ?? musl;
}

function hasMusl(): boolean {
  return existsSync(`/lib/ld-musl-${arch === 'arm64' ? 'aarch64' : 'x86_64'}.so.1`);
}

/** A platform package is its engine's dependency, not ours, so it need not be visible from here. */
function resolveThrough(engine: string, file: string): string | undefined {
  try {
    return createRequire(createRequire(import.meta.url).resolve(engine)).resolve(file);
  } catch {
    // The engines are optional dependencies.
    return undefined;
  }
}
