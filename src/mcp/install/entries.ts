import { ownCommand } from '../own-command.ts'
import { type InstallOptions, serverName, serverOf } from './installer.ts'
import type { SettingsFile } from './settings-file.ts'

// Claude Code and Gemini CLI keep servers and hooks in the same shapes.

/**
 * Sets our server's entry, or removes it. Setting keeps any other keys that the user has added to the entry.
 */
export function putServer(file: SettingsFile, options: InstallOptions | undefined): void {
  const at = ['mcpServers', serverName]
  if (!options) file.remove(at)
  else for (const [key, value] of Object.entries(serverOf(options, 'hook'))) file.set([...at, key], value)
}

/**
 * The hook's shell command. `exec` makes the hook the client's direct child, which `hookSocket` relies on.
 */
export function hookCommand({ home }: InstallOptions, ...flags: string[]): string {
  const { command, args } = ownCommand(home, 'wake', ...flags)
  const quoted = (word: string) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)
  return `exec ${[command, ...args].map(quoted).join(' ')}`
}

const isOurs = (command: unknown) =>
  typeof command === 'string' && /\/crewmesh\.js'? --home .* mcp wake\b/.test(command)

/** Makes `hook` the only crewmesh hook on an event. If it is undefined, removes every crewmesh hook there. */
export function putHook(file: SettingsFile, event: string, hook: object | undefined): void {
  const groups = ['hooks', event]
  const ours = file.list(groups).flatMap((_, group) => {
    const hooks = [...groups, group, 'hooks']
    const places = file.list(hooks).map((_, index) => [...hooks, index])
    return places.filter((at) => isOurs(file.get([...at, 'command'])))
  })
  const kept = hook && ours.shift()
  for (const at of ours.reverse()) file.remove(at)
  if (kept) file.set(kept, hook)
  else if (hook) file.set([...groups, file.list(groups).length], { hooks: [hook] })
}

export async function saveChanged(...files: SettingsFile[]): Promise<string[]> {
  const changed = files.filter(({ hasChanged }) => hasChanged)
  for (const file of changed) await file.requireWritable()
  for (const file of changed) await file.save()
  return changed.map(({ path }) => path)
}
