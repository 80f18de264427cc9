import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Installer, type InstallOptions, serverName, serverOf } from './installer.ts'

/** Installs through `codex mcp`, which keeps the comments in Codex's TOML and refuses a malformed file. */
export const codexInstaller: Installer = async (options) => {
  const folder = process.env.CODEX_HOME && resolve(process.env.CODEX_HOME)
  const file = join(folder || join(homedir(), '.codex'), 'config.toml')
  const content = () => readFile(file, 'latin1').catch(() => '')
  const before = await content()
  if (options) await runCodex(['add', serverName, ...launchOf(options, folder)])
  else if (before.includes(serverName)) await runCodex(['remove', serverName])
  return (await content()) === before ? [] : [file]
}

function launchOf(options: InstallOptions, folder: string | undefined): string[] {
  const { command, args } = serverOf(options, 'codex')
  // Codex withholds CODEX_HOME from its servers, but `codex queue` needs it to find the thread.
  return [...(folder ? [`--env=CODEX_HOME=${folder}`] : []), '--', command, ...args]
}

function runCodex(args: string[]): Promise<void> {
  return new Promise((succeed, fail) => {
    execFile('codex', ['mcp', ...args], { timeout: limits.clientCommandMs }, (error, _stdout, stderr) => {
      if (!error) succeed()
      else if (error.code === 'ENOENT')
        fail(
          new CrewError(
            'no-client',
            '`codex` is not on PATH. Install it with `npm install -g @openai/codex`.',
          ),
        )
      else
        fail(
          new CrewError(
            'client-failed',
            `\`codex mcp ${args[0]}\` failed:\n${stderr.trim() || error.message}`,
          ),
        )
    }).stdin?.end()
  })
}
