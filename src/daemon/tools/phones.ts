/** Android devices through `adb`, and iOS simulators through `xcrun simctl`. */
import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { join as shellLine } from 'shlex';
import * as z from 'zod';
import type { ToolOutput } from '../../engines/engine.ts';
import { messageOf } from '../../protocol/errors.ts';
import { inScratch } from '../git/scratch.ts';
import { pathInProject } from '../workspace/files.ts';
import { GIVES_IMAGE, tool, type Call, type Tool } from './tool.ts';

const SIMULATOR = /^[\dA-F]{8}(-[\dA-F]{4}){3}-[\dA-F]{12}$/i;
const LOG_CHARACTERS = 30_000;

/** One device, during one call. */
interface Phone {
  id: string;
  isAndroid: boolean;
  adb(...args: string[]): Promise<Buffer>;
  /** `adb shell` hands its words to a shell on the device, so each is quoted for that. */
  shell(...words: (string | number)[]): Promise<string>;
  simctl(...args: string[]): Promise<string>;
}

export function phoneTools(environment: Promise<NodeJS.ProcessEnv>, reinsHome: string): Tool[] {
  async function run(program: string, args: string[], signal: AbortSignal): Promise<Buffer> {
    const options = {
      env: await environment,
      signal,
      killSignal: 'SIGKILL',
      encoding: 'buffer',
      maxBuffer: 64e6,
      windowsHide: true,
    } as const;
    return new Promise((resolve, reject) => {
      execFile(program, args, options, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else
          reject(
            new Error(
              error.code === 'ENOENT'
                ? `${program} is not installed, or not on the PATH.`
                : `${program} failed: ${String(stderr) || String(stdout) || error.message}`,
            ),
          );
      });
    });
  }

  function phoneOf(id: string, signal: AbortSignal): Phone {
    const isAndroid = !SIMULATOR.test(id);
    const adb = (...args: string[]): Promise<Buffer> =>
      isAndroid
        ? run('adb', ['-s', id, ...args], signal)
        : Promise.reject(new Error('This works on Android only.'));
    const shell = async (...words: (string | number)[]): Promise<string> =>
      // `am` reports a failure on stderr alone, and exits with 0.
      String(await adb('shell', `${shellLine(words.map(String))} 2>&1`));
    return {
      id,
      isAndroid,
      adb,
      shell,
      simctl: async (...args) => String(await run('xcrun', ['simctl', ...args], signal)),
    };
  }

  function onPhone<Shape extends z.ZodRawShape>(
    [name, effect, description]: [string, Tool['effect'], string],
    shape: Shape,
    act: (
      phone: Phone,
      input: z.infer<z.ZodObject<Shape>>,
      call: Call,
    ) => Promise<ToolOutput | string>,
  ): Tool {
    const input = z
      .object({
        device: z
          .string()
          .regex(/^\w[\w.:-]*$/)
          .describe('An id from phone_list'),
      })
      .extend(shape);
    const prepare: Tool['prepare'] = (given, call) => ({
      run: async (signal) =>
        (await act(
          phoneOf(String(given.device), signal),
          given as z.infer<z.ZodObject<Shape>>,
          call,
        )) || 'Done.',
    });
    return {
      name: `phone_${name}`,
      description,
      effect,
      reason: 'It acts on a phone.',
      switch: 'phones',
      input,
      prepare,
    };
  }

  const Pixel = z.int().min(0);
  return [
    tool({
      name: 'phone_list',
      description: 'Lists connected Android devices and booted iOS simulators.',
      input: z.object({}),
      effect: 'read',
      switch: 'phones',
      prepare: () => ({
        async run(signal) {
          const lists = await Promise.allSettled([
            run('adb', ['devices', '-l'], signal),
            run('xcrun', ['simctl', 'list', 'devices', 'booted'], signal),
          ]);
          return lists
            .map((list) =>
              list.status === 'fulfilled' ? String(list.value).trim() : messageOf(list.reason),
            )
            .join('\n\n');
        },
      }),
    }),
    onPhone(['screenshot', 'read', `Takes a screenshot. ${GIVES_IMAGE}`], {}, async (phone) => {
      const bytes = await (phone.isAndroid
        ? phone.adb('exec-out', 'screencap', '-p')
        : inScratch((folder) =>
            phone
              .simctl('io', phone.id, 'screenshot', join(folder, 'screen.png'))
              .then(() => readFile(join(folder, 'screen.png'))),
          ));
      // One bad image would fail every later turn.
      if (bytes.toString('latin1', 1, 4) !== 'PNG')
        throw new Error('The device gave no picture. Is its screen on?');
      return { image: { mediaType: 'image/png', data: bytes.toString('base64') } };
    }),
    onPhone(
      ['install', 'outside', 'Installs an .apk or .app from the project.'],
      { path: z.string() },
      async (phone, { path }, { cwd }) => {
        const app = pathInProject({ cwd, reinsHome }, path);
        return phone.isAndroid
          ? String(await phone.adb('install', '-r', app))
          : phone.simctl('install', phone.id, app);
      },
    ),
    onPhone(
      ['launch', 'outside', 'Launches an app by its package name or bundle id.'],
      { app: z.string().regex(/^\w[\w.-]*$/) },
      (phone, { app }) =>
        phone.isAndroid
          ? phone.shell('monkey', '-p', app, '-c', 'android.intent.category.LAUNCHER', 1)
          : phone.simctl('launch', phone.id, app),
    ),
    onPhone(['open', 'outside', 'Opens a link.'], { url: z.url() }, (phone, { url }) =>
      phone.isAndroid
        ? phone.shell('am', 'start', '-a', 'android.intent.action.VIEW', '-d', url)
        : phone.simctl('openurl', phone.id, url),
    ),
    onPhone(
      ['logs', 'read', 'Gives the latest log lines, or those that hold some text.'],
      { holding: z.string().optional() },
      async (phone, { holding = '' }) => {
        const log = await (phone.isAndroid
          ? phone.adb('logcat', '-d', '-t', '5000')
          : phone.simctl('spawn', phone.id, 'log', 'show', '--last', '1m', '--style', 'compact'));
        return (
          String(log)
            .split('\n')
            .filter((line) => line.includes(holding))
            .join('\n')
            .slice(-LOG_CHARACTERS)
            .toWellFormed() || 'No such lines.'
        );
      },
    ),
    onPhone(
      ['tree', 'read', 'Android: lists what is on screen, with bounds in pixels.'],
      {},
      async (phone) => {
        const nodes =
          String(await phone.adb('exec-out', 'uiautomator', 'dump', '/dev/tty')).match(
            /<node [^>]*>/g,
          ) ?? [];
        const lines = nodes.map(
          (node) =>
            node.match(
              /(?<= )((text|content-desc|resource-id|bounds)="[^"]+"|(clickable|checked|focused)="true")/g,
            ) ?? [],
        );
        return (
          lines.flatMap((facts) => (facts.length > 1 ? facts.join(' ') : [])).join('\n') ||
          'Nothing could be read from the screen.'
        );
      },
    ),
    onPhone(
      [
        'tap',
        'outside',
        'Android: taps a point. Take it from phone_tree: a screenshot may be scaled.',
      ],
      { x: Pixel, y: Pixel },
      (phone, { x, y }) => phone.shell('input', 'tap', x, y),
    ),
    onPhone(
      ['swipe', 'outside', 'Android: swipes from one point to another.'],
      { x: Pixel, y: Pixel, toX: Pixel, toY: Pixel },
      (phone, { x, y, toX, toY }) => phone.shell('input', 'swipe', x, y, toX, toY, 300),
    ),
    onPhone(
      ['type', 'outside', 'Android: types into the focused field.'],
      {
        text: z
          .string()
          .max(2000)
          .regex(/^[ -~]+$/, 'adb types only plain ASCII, on one line'),
      },
      async (phone, { text }) => {
        // `input` reads %s as a space, so a real one is typed in two halves.
        for (const piece of text.split(/(?<=%)(?=s)/))
          await phone.shell('input', 'text', piece.replaceAll(' ', '%s'));
        return '';
      },
    ),
  ];
}
