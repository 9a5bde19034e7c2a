/** Claude's transcripts: `projects/<folder>/<session id>.jsonl`. */
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Transcripts } from '../engine.ts';
import { factsOfLine } from './lines.ts';
import type { Line } from './records.ts';

export function claudeTranscripts(env: NodeJS.ProcessEnv): Transcripts {
  const projects = join(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'projects');
  return {
    // The folder's name is made from the project's path, but not so that it could be worked out.
    locate: (sessionId) =>
      (existsSync(projects) ? readdirSync(projects) : [])
        .map((folder) => join(projects, folder, `${sessionId}.jsonl`))
        .find((path) => existsSync(path)),
    read: (line, offset) => factsOfLine(line as Line, offset),
  };
}
