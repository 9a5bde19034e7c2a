import { createSdkMcpServer, type McpServerConfig } from '@anthropic-ai/claude-agent-sdk/core';
import * as z from 'zod';
import type { RunListener, ToolSpec } from '../engine.ts';

/** A call may wait for an approval, and the daemon has deadlines of its own. */
const TIMEOUT_MS = 7 * 86_400_000;

interface Call {
  signal: AbortSignal;
  _meta?: { 'claudecode/toolUseId'?: string };
}

/** Reins's own tools, as an MCP server inside the agent host. */
export function toolServer(tools: ToolSpec[], use: RunListener['useTool']): McpServerConfig {
  return createSdkMcpServer({
    name: 'reins',
    alwaysLoad: true,
    timeout: TIMEOUT_MS,
    tools: tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      inputSchema: (z.fromJSONSchema(inputSchema) as z.ZodObject).shape,
      async handler(input: unknown, call: unknown) {
        const { signal, _meta } = call as Call;
        const output = await use({ name, input, rowId: _meta?.['claudecode/toolUseId'] }, signal);
        if ('text' in output)
          return {
            content: [{ type: 'text' as const, text: output.text }],
            isError: output.failed,
          };
        return {
          content: [
            { type: 'image' as const, data: output.image.data, mimeType: output.image.mediaType },
          ],
        };
      },
    })),
  });
}
