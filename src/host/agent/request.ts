import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { simpleCommands } from './shell-words.ts'

/** What an agent wants to do, in the same terms whichever agent it is. */
export interface PermissionRequest {
  kind: ToolKind
  title: string
  paths: string[]
  command: string | undefined
  /** Where the command is to run, if the agent says. */
  folder: string | undefined
  /** The MCP server whose tool it is. */
  server: string | undefined
  input: unknown
}

const maybeText = z.string().optional().catch(undefined)
const inputShape = z
  .object({
    command: z.string().or(z.array(z.string())).optional().catch(undefined),
    cwd: maybeText,
    workdir: maybeText,
    server: maybeText,
    file_path: maybeText,
    notebook_path: maybeText,
  })
  .catch({})
const metaShape = z
  .object({
    claudeCode: z.object({ toolName: maybeText }).optional(),
    'gemini-cli': z.object({ mcp: z.object({ server_name: maybeText }).optional() }).optional(),
    is_mcp_tool_call: z.boolean().optional(),
  })
  .catch({})

export function requestIn(call: ToolCallUpdate): PermissionRequest {
  const input = inputShape.parse(call.rawInput)
  const meta = metaShape.parse(call._meta)
  const kind = call.kind ?? 'other'
  const title = call.title ?? call.name ?? 'a tool'
  // The server's name is never taken from the title, and from the input only if the agent marks the call as
  // MCP, because the model writes both.
  const server =
    (meta.claudeCode?.toolName ?? call.name)?.match(/^mcp__(.+?)__/)?.[1] ??
    meta['gemini-cli']?.mcp?.server_name ??
    (meta.is_mcp_tool_call ? input.server : undefined)
  const paths = [
    ...(call.locations ?? []).map(({ path }) => path),
    ...(call.content ?? []).flatMap((part) => (part.type === 'diff' ? part.path : [])),
    input.file_path,
    input.notebook_path,
  ].filter((path) => path !== undefined)
  // Gemini sends no input, and has the command as the title.
  const command = call.rawInput === undefined ? title : input.command
  return {
    kind: server ? 'other' : kind,
    title,
    server,
    paths: [...new Set(paths)],
    command: kind === 'execute' && !server && command ? unwrapped(command) : undefined,
    folder: input.cwd ?? input.workdir,
    input: call.rawInput,
  }
}

/** A command line without the `bash -lc` that some agents put around every command. */
function unwrapped(command: string | string[]): string {
  const line = Array.isArray(command)
    ? command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')
    : command
  const [[shell = '', flag = '', inner, ...more] = [], ...others] = simpleCommands(line) ?? []
  const isWrapped = /^(?:\/usr)?(?:\/bin\/)?(?:ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag)
  return isWrapped && inner && more.length + others.length === 0 ? inner : line
}

/**
 * Describes a request for the person who decides on it. A command or a tool's input is never cut short, but
 * the text of an edit may be.
 */
export function summariseRequest({
  kind,
  title,
  paths,
  command,
  folder,
  server,
  input,
}: PermissionRequest): string {
  if (command) return `Run: ${command}${folder ? `\nIn: ${folder}` : ''}`
  const details = input === undefined ? '' : `\n${JSON.stringify(input)}`
  if (paths.length > 0 && kind !== 'other') {
    const excerpt =
      details.length > limits.previewLength ? `${details.slice(0, limits.previewLength)}…` : details
    return `${kind[0]?.toUpperCase()}${kind.slice(1)}: ${paths.join(', ')}${excerpt}`
  }
  return `Use${server ? ` of ${server}` : ''}: ${title}${details}`
}
