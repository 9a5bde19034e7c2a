// The test's end of proxy.ts: it sees every frame to and from an engine, and can hold one.
import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { claudeBinary, codexBinary } from '../../src/platform/engine-binaries.ts';
import type { World } from '../bare-world.ts';

export interface Frame {
  /** As the engine sees it. */
  direction: 'in' | 'out';
  frame: string;
  /** `parent` is the daemon for Codex, and the agent host for Claude. */
  pids: { engine: number; proxy: number; parent: number };
}

export interface Held extends Frame {
  /** Decides for this frame and for all that wait behind it. */
  release(verdict: 'pass' | 'drop'): void;
}

/** Has Reins start a shell script in the engine's place. In it, `$engine` is the real program. */
export function wrapEngine(world: World, engine: string, script: string) {
  const real = engine === 'codex' ? codexBinary() : claudeBinary();
  const content = `#!/bin/sh\nengine='${real}'\n${script}\n`;
  const path = world.write(`wrapped-${engine}`, content, { root: world.home, mode: 0o755 });
  world.env[`REINS_${engine.toUpperCase()}_BIN`] = path;
}

/** Codex's reply to `turn/start` does not name the message, and no other reply holds a turn. */
export function isAcknowledgement({ frame }: Frame, operationId: string) {
  if (frame.includes('"command_lifecycle"')) return frame.includes(operationId);
  return frame.includes('"result":{"turn":');
}

export class Tap {
  readonly frames: Frame[] = [];
  onFrame: ((frame: Frame) => void) | undefined;
  #trap: { matches(frame: Frame): boolean; caught(held: Held): void } | undefined;

  /** Call before the daemon starts. */
  static async insert(world: World, engine: string) {
    const tap = new Tap();
    const socket = join(world.home, 'tap');
    const server = createServer((proxy) => tap.#serve(proxy));
    await once(server.listen(socket).unref(), 'listening');
    const proxy = join(import.meta.dirname, 'proxy.ts');
    wrapEngine(world, engine, `exec '${process.execPath}' '${proxy}' '${socket}' "$engine" "$@"`);
    return tap;
  }

  /** Holds the next frame in this direction that has all these texts in it. */
  hold(direction: Frame['direction'], ...texts: string[]) {
    return this.holdNext(
      (seen) => seen.direction === direction && texts.every((text) => seen.frame.includes(text)),
    );
  }

  holdNext(matches: (frame: Frame) => boolean) {
    return new Promise<Held>((caught) => (this.#trap = { matches, caught }));
  }

  /** Whether the engine has said that it has read this message. */
  hasAcknowledged(operationId: string) {
    const sent = this.frames.findIndex(({ frame }) => frame.includes(operationId));
    const since = sent < 0 ? [] : this.frames.slice(sent);
    return since.some((seen) => isAcknowledgement(seen, operationId));
  }

  #serve(proxy: Socket) {
    let verdict = Promise.resolve('pass');
    // Proxies are killed in the middle of a question.
    const questions = createInterface({ input: proxy }).on('error', () => undefined);
    questions.on('line', (line) => {
      const seen: Frame = JSON.parse(line);
      this.frames.push(seen);
      this.onFrame?.(seen);
      const trap = this.#trap;
      if (trap?.matches(seen)) {
        this.#trap = undefined;
        verdict = new Promise((release) => trap.caught({ ...seen, release }));
      }
      void verdict.then((word) => proxy.write(`${word}\n`));
    });
  }
}
