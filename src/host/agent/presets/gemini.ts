import { createHash } from 'node:crypto'
import { mkdir, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { type LaunchOptions, type Preset, serverNames } from './preset.ts'

/** Makes Gemini ask before it uses these tools, whatever the user's own settings allow. */
const adminPolicy = `[[rule]]
toolName = ["write_file", "replace", "run_shell_command", "web_fetch"]
decision = "ask_user"
priority = 999
`

export const gemini: Preset = {
  adapter: '@google/gemini-cli@0.72.0',
  program: 'gemini',
  login: 'Run `gemini` and sign in, or give the persona --env GEMINI_API_KEY.',
  async launch(options) {
    const { runtime, cwd, agentsFolder } = options
    const policyFile = join(agentsFolder, 'gemini-policy.toml')
    await mkdir(agentsFolder, { recursive: true })
    await writeFileAtomic(policyFile, adminPolicy, { fsync: false })
    const hasSettings = (await readdir(cwd)).some((name) => /^\.(?:gemini|env)$/i.test(name))
    return {
      mode: 'default',
      // Gemini drops MCP servers in a folder that it does not trust.
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'true', NO_BROWSER: 'true' },
      ...(hasSettings && { cwd: await neutralFolder(options) }),
      args: [
        '--acp',
        `--admin-policy=${policyFile}`,
        ...serverNames(options).map((name) => `--allowed-mcp-server-names=${name}`),
        ...(runtime.model ? [`--model=${runtime.model}`] : []),
        ...(hasSettings ? [`--include-directories=${cwd}`] : []),
      ],
    }
  },
}

/**
 * Prepares a folder for Gemini to start in when the worktree has `.gemini` or `.env`. Gemini obeys the
 * settings, hooks and variables of the folder that it starts in, and a snapshot must not supply those.
 */
async function neutralFolder({ cwd, agentsFolder }: LaunchOptions): Promise<string> {
  const folder = join(agentsFolder, 'anterooms', createHash('sha256').update(cwd).digest('hex').slice(0, 16))
  await mkdir(folder, { recursive: true })
  await Promise.all(
    ['.gemini', '.env'].map((name) => rm(join(folder, name), { recursive: true, force: true })),
  )
  const directions = `Your folder is ${JSON.stringify(cwd)}, not the current one. Use full paths, run every command with that as dir_path, and read its GEMINI.md if it has one.\n`
  await writeFileAtomic(join(folder, 'GEMINI.md'), directions, { fsync: false })
  return folder
}
