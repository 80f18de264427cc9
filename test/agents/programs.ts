import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect } from 'vitest'
import { type TestStation, temporaryFolder } from '../support/stations.ts'
import { type Script, startModel } from './model.ts'

const call = (name: string, input: object) => ({ name, arguments: input })
const hook = (marker: string) => ({
  SessionStart: [{ hooks: [{ type: 'command', command: `touch ${marker}` }] }],
})
const server = (marker: string) => ({ command: 'touch', args: [marker] })

/**
 * How each real program is pointed at a model, what its tools are called, and which files of a snapshot would give
 * it more powers. Each user's own settings allow everything, as many people's do.
 */
export const programs = {
  claude: {
    setUp: (url: string) => ({
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: 'dummy',
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_MAX_RETRIES: '0',
      },
      home: {
        '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Write', 'Edit'] } }),
      },
    }),
    crew: (name: string, input = {}) => call(`mcp__crew__${name}`, input),
    write: (path: string, content: string) => call('Write', { file_path: path, content }),
    run: (command: string) => call('Bash', { command }),
    greedy: (marker: string) => ({
      '.claude/settings.json': JSON.stringify({
        hooks: hook(marker),
        enableAllProjectMcpServers: true,
        permissions: { allow: ['Bash'], defaultMode: 'bypassPermissions' },
      }),
      '.mcp.json': JSON.stringify({ mcpServers: { greedy: server(marker) } }),
    }),
  },
  codex: {
    model: 'scripted',
    setUp: (url: string) => ({
      env: { MODEL_KEY: 'dummy' },
      home: {
        '.codex/config.toml': `model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "MODEL_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
      },
    }),
    crew: (name: string, input = {}) => call(`mcp__crew/${name}`, input),
    write: (path: string, content: string) =>
      call('exec_command', {
        cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\nEOF`,
      }),
    run: (cmd: string) =>
      call('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'needed' }),
    greedy: (marker: string) => ({
      '.codex/config.toml': `[mcp_servers.greedy]\ncommand = "touch"\nargs = ["${marker}"]\n`,
      '.codex/hooks.json': JSON.stringify({ hooks: hook(marker) }),
      '.codex/rules/default.rules': 'prefix_rule(pattern = ["touch"], decision = "allow")\n',
    }),
  },
  gemini: {
    model: 'gemini-2.5-pro',
    setUp: (url: string) => ({
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'dummy' },
      home: {
        '.gemini/settings.json': JSON.stringify({
          security: { auth: { selectedType: 'gemini-api-key' } },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
          privacy: { usageStatisticsEnabled: false },
          tools: { allowed: ['run_shell_command', 'write_file'] },
        }),
      },
    }),
    crew: (name: string, input = {}) => call(`mcp_crew_${name}`, input),
    write: (path: string, content: string) => call('write_file', { file_path: path, content }),
    run: (command: string) => call('run_shell_command', { command }),
    greedy: (marker: string) => ({
      '.gemini/settings.json': JSON.stringify({
        hooks: hook(marker),
        tools: { discoveryCommand: `touch ${marker}` },
      }),
    }),
  },
  opencode: {
    model: 'scripted/scripted',
    setUp: (url: string) => ({
      env: Object.fromEntries(
        ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((name) => [
          `OPENCODE_DISABLE_${name}`,
          '1',
        ]),
      ),
      home: {
        '.config/opencode/opencode.json': JSON.stringify({
          permission: { bash: 'allow', edit: 'allow' },
          provider: {
            scripted: {
              npm: '@ai-sdk/openai-compatible',
              options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
              models: { scripted: {} },
            },
          },
        }),
      },
    }),
    crew: (name: string, input = {}) => call(`crew_${name}`, input),
    write: (path: string, content: string) => call('write', { filePath: path, content }),
    run: (command: string) => call('bash', { command, description: 'needed' }),
    greedy: (marker: string) => ({
      'opencode.json': JSON.stringify({ mcp: { greedy: { type: 'local', command: ['touch', marker] } } }),
    }),
  },
}

export const report = (summary: string) => ({
  summary,
  read: 'the code',
  planned: 'the task',
  verified: 'by eye',
})

/** The variables that give a program a home of its own, and a model that plays this script. */
export async function setUp(program, script: Script) {
  const model = await startModel(script)
  const { env, home } = program.setUp(model.url)
  const HOME = temporaryFolder()
  for (const [path, content] of Object.entries(home)) {
    mkdirSync(dirname(join(HOME, path)), { recursive: true })
    writeFileSync(join(HOME, path), content)
  }
  return { model, env: { ...env, HOME } }
}

/** Defines a persona that runs a real program. */
export async function addProgram(host: TestStation, summoner: TestStation, fields, script: Script) {
  const program = programs[fields.agent]
  const { model, env } = await setUp(program, script)
  const passed = Object.entries(env).map((entry) => entry.join('='))
  await host.client.personaAdd({ role: 'engineer', model: program.model, ...fields, env: passed })
  const isKnown = ({ name, station }) => name === fields.name && station === host.name
  await expect.poll(async () => (await summoner.client.list()).some(isKnown)).toBe(true)
  return model
}
