import { homedir } from 'node:os'
import { join } from 'node:path'
import { limits } from '../../base/limits.ts'
import { hookCommand, putHook, putServer, saveChanged } from './entries.ts'
import type { Installer } from './installer.ts'
import { SettingsFile } from './settings-file.ts'

/**
 * Edits Claude Code's files directly. `claude mcp add` cannot replace an entry or set a hook, and is missing
 * where an editor runs Claude.
 */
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

  // Running Claude Code sessions write to this file too, so it is read last and saved first.
  const state = await SettingsFile.open(join(folder || homedir(), '.claude.json'))
  putServer(state, options)
  return saveChanged(state, settings)
}
