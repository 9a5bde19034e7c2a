import { ClaudeEngine } from './claude/engine.ts';
import { CodexEngine } from './codex/engine.ts';
import type { Engine, EngineContext } from './engine.ts';

/** Every engine. The first is where a new install starts. */
export function createEngines(contextFor: (engine: string) => EngineContext): Engine[] {
  return [new CodexEngine(contextFor('codex')), new ClaudeEngine(contextFor('claude'))];
}
