// Stands in for an engine's program: `proxy.ts SOCKET ENGINE ARGS…`. It runs the real engine and
// asks the test, at SOCKET, about every frame before passing it on.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';

const [socket, program, ...args] = process.argv.slice(2);
const engine = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
const exited = once(engine, 'exit');

async function forward(direction: 'in' | 'out', from: Readable, to: Writable) {
  const frames = createInterface({ input: from })[Symbol.asyncIterator]();
  const test = connect(socket);
  const verdicts = createInterface({ input: test })[Symbol.asyncIterator]();
  const pids = { engine: engine.pid, proxy: process.pid, parent: process.ppid };
  // The writer should meet the broken pipe that it would have met without a proxy.
  to.on('error', () => from.destroy());
  for await (const frame of frames) {
    test.write(`${JSON.stringify({ direction, frame, pids })}\n`);
    if ((await verdicts.next()).value === 'pass') to.write(`${frame}\n`);
  }
}

// Whoever ends the engine must not think it gone while only its proxy is.
process.on('SIGTERM', () => undefined);
void forward('in', process.stdin, engine.stdin).then(() => engine.stdin.end());
const drained = forward('out', engine.stdout, process.stdout);
const [code, signal] = await exited;
if (signal) process.kill(process.pid, 'SIGKILL');
// Should the reader have gone, there is nobody to drain the last frames to.
if (!engine.stdout.destroyed || engine.stdout.readableEnded) await drained;
process.stdout.write('', () => process.exit(code));
