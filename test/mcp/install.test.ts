import { spawnSync } from 'node:child_process'
import { existsSync, lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { parse } from 'jsonc-parser'
import { expect, onTestFinished, test } from 'vitest'
import { runCli } from '../support/cli.ts'
import { TestStation, temporaryFolder } from '../support/stations.ts'

/** A user's folder with these files. It is also all of PATH, so no real client is ever run. */
function userWith(files: Record<string, string | Buffer> = {}, home = '/nonexistent') {
  const HOME = temporaryFolder()
  const path = (file: string) => join(HOME, file)
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(path(file)), { recursive: true })
    writeFileSync(path(file), content, { mode: 0o700 })
  }
  const env = { HOME, PATH: HOME, CLAUDE_CONFIG_DIR: '', CODEX_HOME: '', GEMINI_CLI_HOME: '' }
  const text = (file: string) => readFileSync(path(file), 'utf8')
  return {
    env,
    path,
    text,
    json: (file: string) => parse(text(file).replace('\ufeff', '')),
    mcp: (...args: string[]) => runCli(['mcp', ...args, '--json'], { home, env }),
  }
}

const geminiFile = '.gemini/settings.json'
const theirs = {
  mcpServers: { other: { command: 'other' } },
  hooks: { AfterAgent: [{ hooks: [{ command: 'beep' }] }] },
}
const tidy = `${JSON.stringify(theirs, null, 2)}\n`

test('what is installed runs, from a home with an awkward name', async () => {
  const station = await new TestStation('laptop', join(temporaryFolder(), "it's $here")).found()
  const user = userWith({}, station.home)
  await user.mcp('install', 'claude', '--as', 'atlas')
  const client = new Client({ name: 'test', version: '1' })
  await client.connect(
    new StdioClientTransport({ ...user.json('.claude.json').mcpServers.crewmesh, cwd: '/' }),
  )
  onTestFinished(() => client.close())
  await station.client.message({ to: 'atlas', text: 'hello' })

  const { SessionStart, Stop } = user.json('.claude/settings.json').hooks
  expect(SessionStart).toEqual(Stop)
  const [{ command, asyncRewake }] = Stop[0].hooks
  const { status } = spawnSync(command, { shell: true, cwd: '/', env: {}, timeout: 60_000 })
  expect({ asyncRewake, status }).toEqual({ asyncRewake: true, status: 2 })
})

test.each(
  Object.entries({
    plain: tidy,
    tabs: tidy.replaceAll('  ', '\t'),
    windows: `\ufeff${tidy.replaceAll('\n', '\r\n')}`,
    comments: `// mine\n${tidy.replace('"hooks"', '/* a, b */ "hooks"')}`,
  }),
)('a file saved as %s is installed into once, and comes back as it was', async (_, content) => {
  const user = userWith({ [geminiFile]: content })
  expect((await user.mcp('install', 'gemini')).json.changed).toEqual([user.path(geminiFile)])
  expect(user.json(geminiFile).hooks.AfterAgent).toHaveLength(2)
  expect(/(?<!\r)\n/.test(user.text(geminiFile))).toBe(!content.includes('\r'))
  expect((await user.mcp('install', 'gemini')).json.changed).toEqual([])
  await user.mcp('uninstall', 'gemini')
  expect(user.text(geminiFile)).toBe(content)
})

test('comments beside our entries outlast them', async () => {
  const content =
    '{\n  "mcpServers": {\n    "other": {} // one, two\n    // "old": {}\n  }, // three\n  "ui": {} // four\n}\n'
  const user = userWith({ [geminiFile]: content })
  await user.mcp('install', 'gemini')
  await user.mcp('uninstall', 'gemini')
  expect(user.json(geminiFile)).toEqual(parse(content))
  expect(user.text(geminiFile).match(/\/\/.*/g)).toEqual(content.match(/\/\/.*/g))
})

test("installing again replaces our part, and keeps the user's additions, link and mode", async () => {
  const user = userWith({
    dotfile: '{"mcpServers":{"crewmesh":{"command":"old","trust":true}}}',
    '.gemini/x': '',
  })
  symlinkSync(user.path('dotfile'), user.path(geminiFile))
  await user.mcp('install', 'gemini')
  await user.mcp('install', 'gemini', '--as', 'atlas', '--no-wake')
  const { hooks, mcpServers } = user.json('dotfile')
  expect(hooks).toBeUndefined()
  expect(mcpServers.crewmesh.trust).toBe(true)
  expect(mcpServers.crewmesh.args.slice(-2)).toEqual(['--guest', '--as=atlas'])
  expect(lstatSync(user.path(geminiFile)).isSymbolicLink()).toBe(true)
  expect(statSync(user.path('dotfile')).mode & 0o777).toBe(0o700)
})

test.each([
  ['{\n"a": 1,\n}', 'line 3 is not JSON'],
  ['[]', 'its content is not an object'],
  ['{"hooks": "none"}', 'hooks is not an object'],
  ['{"hooks": {"Stop": {}}}', 'hooks.Stop is not a list'],
  ['{"hooks": {}, "hooks": {}}', 'is there twice'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'not UTF-8'],
])('a malformed file is named, and neither file is touched: %#', async (content, cause) => {
  const user = userWith({ '.claude/settings.json': content })
  const { status, json } = await user.mcp('install', 'claude')
  expect([status, json.error.message]).toEqual([1, expect.stringContaining(cause)])
  expect(readFileSync(user.path('.claude/settings.json'))).toEqual(Buffer.from(content))
  expect(existsSync(user.path('.claude.json'))).toBe(false)
})

test.each(['claude', 'codex', 'gemini'])(
  'uninstalling from a %s that never had it does nothing',
  async (client) => {
    expect((await userWith().mcp('uninstall', client)).json).toEqual({ client, changed: [] })
  },
)

test('Codex is set up by its own command, whose absence or refusal is explained', async () => {
  const user = userWith({ codex: '#!/bin/sh\necho "$*" > "$HOME/log"\n' })
  user.env.CODEX_HOME = user.path('elsewhere')
  await user.mcp('install', 'codex')
  expect(user.text('log')).toMatch(/^mcp add crewmesh --env=CODEX_HOME=\S+elsewhere -- .* --wake-by=codex\n$/)

  const refusing = userWith({ codex: '#!/bin/sh\necho bad TOML >&2; exit 1\n' })
  expect((await refusing.mcp('install', 'codex')).json.error.message).toContain('bad TOML')
  expect((await userWith().mcp('install', 'codex')).json.error.code).toBe('no-client')
})
