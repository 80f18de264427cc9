import { homedir } from 'node:os'
import { join } from 'node:path'
import { hookCommand, putHook, putServer, saveChanged } from './entries.ts'
import { type Installer, serverName } from './installer.ts'
import { SettingsFile } from './settings-file.ts'

/** Edits Gemini CLI's settings directly, because `gemini mcp add` cannot set a hook. */
export const geminiInstaller: Installer = async (options) => {
  const settings = await SettingsFile.open(
    join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini/settings.json'),
  )
  putServer(settings, options)
  const hook = options?.wakes
    ? { name: serverName, type: 'command', command: hookCommand(options) }
    : undefined
  putHook(settings, 'AfterAgent', hook)
  return saveChanged(settings)
}
