import { homedir } from 'node:os'
import { join } from 'node:path'
import { limits } from '../../base/limits.ts'
import { hookCommand, putHook, putServer, saveChanged } from './entries.ts'
import type { Installer } from './installer.ts'
import { SettingsFile } from './settings-file.ts'

/** Not through `claude mcp add`, which cannot replace an entry, sets no hook, and is missing where an editor runs Claude. */
export const claudeInstaller: Installer = async (options) => {
  const folder = process.env.CLAUDE_CONFIG_DIR
  const settings = await SettingsFile.open(join(folder || join(homedir(), '.claude'), 'settings.json'))
  const hook = options?.wakes
    ? {
        type: 'command',
        command: hookCommand(options, '--wait'),
        asyncRewake: true,
        timeout: limits.hookWaitMs / 1000,
      }
    : undefined
  for (const event of ['SessionStart', 'Stop']) putHook(settings, event, hook)

  // Read last and saved first, because open windows write to it too.
  const state = await SettingsFile.open(join(folder || homedir(), '.claude.json'))
  putServer(state, options)
  return saveChanged(state, settings)
}
