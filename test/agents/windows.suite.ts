import { spawn } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished, test } from 'vitest'
import { makeProject } from '../assignments/project.ts'
import { runCli } from '../support/cli.ts'
import { startCrew } from '../support/stations.ts'
import { programs, setUp } from './programs.ts'

const claude = `../../.cache/agents/node_modules/@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}/claude`
const json = ['--input-format=stream-json', '--output-format=stream-json', '--verbose']

const windows = {
  claude: {
    command: [fileURLToPath(new URL(claude, import.meta.url)), '-p', ...json, '--allowedTools=mcp__crewmesh'],
    input: `${JSON.stringify({ type: 'user', message: { role: 'user', content: 'hello' } })}\n`,
    prefix: 'mcp__crewmesh__',
  },
  // In a terminal, which `script` provides.
  codex: {
    command: ['script', '-qec', 'stty rows 40 cols 120; codex -m scripted hello', '/dev/null'],
    prefix: 'mcp__crewmesh/',
  },
  gemini: {
    command: ['gemini', '--skip-trust', '--yolo', '-m', programs.gemini.model, '-p', 'hello'],
    prefix: 'mcp_crewmesh_',
  },
}

test.each(Object.keys(windows))(
  'a %s window that was set up joins, and hears of mail',
  async (name) => {
    const { command, input = '', prefix } = windows[name]
    const use = (tool: string, input = {}) => ({ name: prefix + tool, arguments: input })
    const [{ home, client }] = await startCrew('laptop')
    const { cwd } = makeProject({ a: 'a' })
    const { model, env } = await setUp(programs[name], function* () {
      expect((yield use('roster')).last).toContain('You are lead@laptop')
      // Gemini looks for mail only as a turn ends.
      if (name === 'gemini') yield use('message', { to: 'lead', text: 'ping' })
      expect((yield 'Ready.').last).toContain('1 unread message')
      expect((yield use('inbox')).last).toContain('> ping')
      yield use('message', { to: 'operator', text: 'pong' })
    })
    if (name === 'codex')
      appendFileSync(`${env.HOME}/.codex/config.toml`, `[projects."${cwd}"]\ntrust_level = "trusted"\n`)
    expect(await runCli(['mcp', 'install', name], { home, env })).toMatchObject({ status: 0 })

    const window = spawn(command[0], command.slice(1), {
      cwd,
      env: { ...env, PATH: process.env.PATH, TERM: 'xterm', GEMINI_CLI_TRUST_WORKSPACE: 'true' },
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    })
    onTestFinished(() => void (window.exitCode ?? process.kill(-window.pid, 'SIGKILL')))
    window.stdin.write(input)
    if (name === 'gemini') window.stdin.end()
    else {
      await expect.poll(() => model.heard.length, { timeout: 30_000 }).toBe(2)
      await client.message({ to: 'lead', text: 'ping' })
    }
    await expect
      .poll(() => client.inbox({ all: true }), { timeout: 30_000 })
      .toMatchObject([{ text: 'pong' }])
  },
  120_000,
)
