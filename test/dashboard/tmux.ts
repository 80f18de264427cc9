import { execFile, spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { bin } from '../support/cli.ts'
import { type TestStation, temporaryFolder } from '../support/stations.ts'

const hasTmux = spawnSync('tmux', ['-V']).status === 0

export const testInTmux = (name: string, body: () => Promise<void>) =>
  test(name, ({ skip }) => (hasTmux ? body() : skip('tmux is not installed')))

/** A real terminal, on a tmux server of its own that ends with the test. */
export class Terminal {
  readonly #folder = temporaryFolder()

  /** Runs the dashboard from a shell that outlives it, and then says how it ended. */
  static async open(
    { home }: TestStation,
    { cwd = '/', columns = 80, rows = 24, args = [bin, 'dashboard'] } = {},
  ) {
    const terminal = new Terminal()
    onTestFinished(() => terminal.tmux('kill-server').then(() => {}))
    const script = 'echo before; sh -c \'echo $$ > "$0"; exec "$@"\' "$0" "$@"; echo "exit $?"; stty -a; cat'
    await terminal.tmux(
      ...['new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, '-c', cwd],
      ...['env', `CREWMESH_HOME=${home}`, 'sh', '-c', script, terminal.pidFile, process.execPath, ...args],
    )
    await terminal.shows('1 overview')
    return terminal
  }

  get pidFile(): string {
    return join(this.#folder, 'pid')
  }

  async tmux(...args: string[]): Promise<string> {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(CREWMESH_|TMUX|NO_COLOR)/.test(name))
    const server = ['-u', '-f', '/dev/null', '-S', join(this.#folder, 'tmux')]
    return (await promisify(execFile)('tmux', [...server, ...args], { env: Object.fromEntries(inherited) }))
      .stdout
  }

  screen(): Promise<string> {
    return this.tmux('capture-pane', '-p')
  }

  /** One of tmux's own facts about the pane, such as `alternate_on`. */
  async fact(name: string): Promise<string> {
    return (await this.tmux('display-message', '-p', `#{${name}}`)).trim()
  }

  /** Waits until all of these are on the screen at once, and gives that screen. */
  async shows(...wanted: (string | RegExp)[]): Promise<string> {
    return vi.waitFor(
      async () => {
        const screen = await this.screen()
        for (const one of wanted) expect(screen, screen).toMatch(one)
        return screen
      },
      { timeout: 30_000, interval: 50 },
    )
  }

  async hides(unwanted: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen()).not.toMatch(unwanted)
  }

  async press(...keys: string[]): Promise<void> {
    await this.tmux('send-keys', ...keys)
  }

  async type(text: string): Promise<void> {
    await this.tmux('send-keys', '-l', text)
  }

  async enter(text: string): Promise<void> {
    await this.type(text)
    await this.press('Enter')
  }

  async paste(text: string): Promise<void> {
    const file = join(this.#folder, 'paste')
    writeFileSync(file, text)
    await this.tmux('load-buffer', file, ';', 'paste-buffer', '-p')
  }

  async resize(columns: number, rows: number): Promise<void> {
    await this.tmux('resize-window', '-x', `${columns}`, '-y', `${rows}`)
  }
}
