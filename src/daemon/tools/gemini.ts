import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, extname, relative } from 'node:path';
import type { Candidate, GenerateContentParameters, Part } from '@google/genai';
import { lookup } from 'mrmime';
import * as z from 'zod';
import { messageOf } from '../../protocol/errors.ts';
import { pathInProject } from '../workspace/files.ts';
import { fileToSend } from './project-files.ts';
import { tool, type Tool } from './tool.ts';

const NO_KEY = 'There is no Gemini key. The user can add one in Settings → Tools.';
const MODELS = { text: 'gemini-flash-latest', image: 'gemini-3.1-flash-image' };
/** A request holds 20 MB, and base64 adds a third. */
const MOST_BYTES = 14_000_000;

/** Formats that Gemini takes, and `mrmime` does not know. */
const MORE_TYPES: Record<string, string> = {
  '.flac': 'audio/flac',
  '.aiff': 'audio/aiff',
  '.avi': 'video/avi',
  '.wmv': 'video/wmv',
  '.flv': 'video/x-flv',
};

const ADVICE: Record<number, string> = {
  400: 'The request or the key is not valid',
  403: 'The key may not do this',
  404: 'There is no such model',
  429: "The key's rate limit or quota is reached. Try again later",
  500: 'Gemini had an internal error. Try again, or send less',
  503: 'The model is overloaded. Try again later, or name another',
  504: 'Gemini ran out of time. Send less',
};

interface Gemini {
  hasKey(this: void): boolean;
  readKey(this: void): Promise<string | undefined>;
  environment: Promise<NodeJS.ProcessEnv>;
  reinsHome: string;
}

const Prompt = z.object({
  prompt: z.string().trim().min(1),
  model: z
    .string()
    .regex(/^[\w.-]+$/)
    .optional(),
});

export function geminiTools(gemini: Gemini): Tool[] {
  const { reinsHome } = gemini;
  const common = {
    effect: 'outside',
    reason: 'It sends this to Google, on your key.',
    switch: 'gemini',
    limitMs: 300_000,
  } as const;
  return [
    tool({
      ...common,
      name: 'gemini_ask',
      description:
        'Asks Gemini about text and project files: images, PDF, audio or video. With search, it answers from Google Search, with sources.',
      input: Prompt.extend({
        files: z.array(z.string()).max(20).optional(),
        search: z.boolean().optional(),
      }),
      prepare({ prompt, model = MODELS.text, files = [], search }, { cwd }) {
        requireKey(gemini);
        const read = files.map((named) => fileToSend({ cwd, reinsHome }, named, MOST_BYTES));
        if (read.reduce((sum, { bytes }) => sum + bytes.length, 0) > MOST_BYTES)
          throw new Error(`The files together may have ${MOST_BYTES} bytes.`);
        const contents = [
          ...read.map(({ path, bytes }) => partOf(relative(cwd, path), bytes)),
          { text: prompt },
        ];
        return {
          async run(abortSignal) {
            const answer = await generate(gemini, {
              model,
              contents,
              config: { abortSignal, tools: search ? [{ googleSearch: {} }] : undefined },
            });
            const sources =
              answer.groundingMetadata?.groundingChunks?.flatMap(({ web }) =>
                web ? `- ${web.title}: ${web.uri}` : [],
              ) ?? [];
            const cutOff =
              String(answer.finishReason) === 'MAX_TOKENS' && '[The answer was cut off.]';
            return [textOf(answer), cutOff, sources.length > 0 && `Sources:\n${sources.join('\n')}`]
              .filter(Boolean)
              .join('\n\n');
          },
        };
      },
    }),
    tool({
      ...common,
      name: 'gemini_image',
      description: 'Has Gemini generate an image, and saves it as a new file in the project.',
      input: Prompt.extend({
        path: z.string().regex(/\.(png|jpe?g|webp)$/i, 'must end in .png, .jpg or .webp'),
      }),
      prepare({ prompt, model = MODELS.image, path: named }, { cwd, conversation }) {
        requireKey(gemini);
        if (existsSync(pathInProject({ cwd, reinsHome }, named)))
          throw new Error(`${named} exists already. Name a new file.`);
        return {
          async run(abortSignal) {
            const answer = await generate(gemini, {
              model,
              contents: prompt,
              config: { abortSignal, responseModalities: ['TEXT', 'IMAGE'] },
            });
            const { data, mimeType = 'image/png' } =
              answer.content?.parts?.findLast(({ inlineData }) => inlineData)?.inlineData ?? {};
            if (!data) throw new Error(`Gemini made no image. It said: ${textOf(answer)}`);
            // The name must not lie about the format.
            const truthful =
              lookup(named) === mimeType
                ? named
                : named.slice(0, -extname(named).length) +
                  mimeType.replace(/^image\/(\w+).*|.*/, '.$1');
            const path = pathInProject({ cwd, reinsHome }, truthful);
            await mkdir(dirname(path), { recursive: true });
            const save = (): Promise<void> =>
              writeFile(path, data, { encoding: 'base64', flag: 'wx' });
            await conversation.stores.checkpoints.whileWriting(conversation.record, save, [path]);
            return `Saved as ${truthful}.`;
          },
        };
      },
    }),
  ];
}

function partOf(name: string, bytes: Buffer): Part {
  const mimeType = lookup(name) ?? MORE_TYPES[extname(name).toLowerCase()] ?? '';
  if (isUtf8(bytes) && mimeType !== 'application/pdf')
    return { text: `${name}:\n${new TextDecoder().decode(bytes)}` };
  if (/^(image|audio|video)\/|\/pdf$/.test(mimeType))
    return { inlineData: { mimeType, data: bytes.toString('base64') } };
  throw new Error(`${name} is not UTF-8 text, an image, a PDF, audio or video.`);
}

function textOf({ content }: Candidate): string {
  return (content?.parts ?? []).map(({ text = '', thought }) => (thought ? '' : text)).join('');
}

function requireKey({ hasKey }: Gemini): void {
  if (!hasKey()) throw new Error(NO_KEY);
}

async function generate(gemini: Gemini, request: GenerateContentParameters): Promise<Candidate> {
  const apiKey = await gemini.readKey();
  if (!apiKey) throw new Error(NO_KEY);
  const { GoogleGenAI } = await import('@google/genai');
  const client = new GoogleGenAI({
    apiKey,
    vertexai: false,
    httpOptions: {
      baseUrl: (await gemini.environment).GOOGLE_GEMINI_BASE_URL,
      retryOptions: { attempts: 1 },
    },
  });
  const { promptFeedback, candidates: [answer] = [] } = await client.models
    .generateContent(request)
    .catch((error: { status?: number }) => {
      const said = messageOf(error).replaceAll(apiKey, '…').slice(0, 500);
      if (!error.status) throw new Error(`Gemini could not be reached: ${said}`);
      throw new Error(`${ADVICE[error.status] ?? 'Gemini failed'}. Google said: ${said}`);
    });
  if (!answer)
    throw new Error(
      `Gemini blocked the prompt: ${promptFeedback?.blockReason ?? 'no reason given'}.`,
    );
  const ending = String(answer.finishReason ?? 'STOP');
  if (ending !== 'STOP' && ending !== 'MAX_TOKENS')
    throw new Error(`Gemini withheld its answer: ${ending}.`);
  return answer;
}
