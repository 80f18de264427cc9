import { crewServerName } from './presets/preset.ts'
import type { PermissionRequest } from './request.ts'
import { simpleCommands } from './shell-words.ts'
import type { Policy } from './types.ts'

export type Decision = 'allow' | 'deny' | 'ask'

/** Resolves a path, through symbolic links, relative to the worktree. Undefined if it leads outside. */
export type Locate = (path: string) => string | undefined

/** Files that tell git or an agent what to run. */
const configFile =
  /(?:^|\/)(?:\.git|\.claude|\.codex|\.gemini|\.opencode|\.mcp\.json|opencode\.jsonc?)(?:\/|$)/i

/** Decides a request for permission. The first rule that matches wins. */
export function decide(
  { level, commands, servers }: Policy,
  request: PermissionRequest,
  locate: Locate,
): Decision {
  const { kind, server, command, folder } = request
  if (level === 'all') return 'allow'
  if (server)
    return server === crewServerName || servers.some(({ name }) => name === server) ? 'allow' : 'ask'

  const places = request.paths.map(locate)
  const isInside = places.length > 0 && places.every((place) => place !== undefined)
  if (kind === 'think') return 'allow'
  if (kind === 'read' || kind === 'search') return isInside ? 'allow' : 'ask'
  if (kind === 'edit' || kind === 'delete' || kind === 'move') {
    if (level === 'read') return 'deny'
    return level === 'edit' && isInside && !places.some((place) => configFile.test(place ?? ''))
      ? 'allow'
      : 'ask'
  }
  if (!command || (folder !== undefined && locate(folder) === undefined)) return 'ask'
  if (commands.includes(command.trim())) return 'allow'
  const isAllowed = (words: string[]) => isListed(words, commands) || isReadOnly(words, locate)
  return simpleCommands(command)?.every(isAllowed) ? 'allow' : 'ask'
}

function isListed(words: string[], commands: string[]): boolean {
  return commands.some((listed) => {
    const [start, ...more] = simpleCommands(listed) ?? []
    return more.length === 0 && start?.every((word, index) => words[index] === word)
  })
}

const readOnlyFlag =
  /^(?:--|-\d+|-[nU]\d*|-[pswla]+|--(?:stat|numstat|name-only|name-status|oneline|short|porcelain|cached|staged|no-color))$/

/** Whether a command is one of the few read-only ones that any persona may run to see its change. */
function isReadOnly([program, ...args]: string[], locate: Locate): boolean {
  if (program === 'cd') return args.length === 1 && locate(args[0] ?? '') === '' && args[0] !== '-'
  if (program === 'head' || program === 'tail')
    return args.every((arg) => /^-?n?\d*$/.test(arg) && arg !== 'n')
  const [subcommand = '', ...rest] = args
  const isGit = program === 'git' && ['diff', 'log', 'show', 'status', 'ls-files'].includes(subcommand)
  if (!isGit && program !== 'ls' && program !== 'pwd') return false
  return (isGit ? rest : args).every((arg) =>
    arg.startsWith('-') ? readOnlyFlag.test(arg) : locate(arg) !== undefined,
  )
}
