import { execFileSync } from 'node:child_process'
import { symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished } from 'vitest'
import { bin } from '../support/cli.ts'
import { loopback, TestStation, temporaryFolder } from '../support/stations.ts'

export const pathOf = (program: string): string | undefined =>
  execFileSync('/bin/sh', ['-c', 'command -v "$0" || true', program], { encoding: 'utf8' }).trim() ||
  undefined

/** A machine with an empty HOME, whose PATH holds only Node, git, crewmesh and the stand-ins that a test adds. */
export class Machine {
  readonly bin = temporaryFolder()
  readonly user = temporaryFolder()
  readonly station: TestStation
  readonly env: Record<string, string>

  constructor(homeName = '.crewmesh') {
    this.station = new TestStation('laptop', join(this.user, homeName))
    symlinkSync(process.execPath, join(this.bin, 'node'))
    symlinkSync(pathOf('git') ?? 'git', join(this.bin, 'git'))
    symlinkSync(bin, join(this.bin, 'crewmesh'))
    this.env = {
      HOME: this.user,
      XDG_CONFIG_HOME: join(this.user, '.config'),
      PATH: this.bin,
      LANG: 'C.UTF-8',
      CREWMESH_HOME: this.station.home,
      CREWMESH_LISTEN: loopback,
    }
  }

  standIn(name: string, script: string): void {
    writeFileSync(join(this.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  }
}

/** A shell on a machine, in a tmux server of its own. */
export class Shell {
  readonly #socket = join(temporaryFolder(), 'tmux')

  constructor({ env }: Machine, cwd: string, shell = [pathOf('bash') ?? 'bash', '--norc', '--noprofile']) {
    const variables = Object.entries({ ...env, TERM: 'screen', PS1: '$ ' }).map((pair) => pair.join('='))
    this.#tmux('new-session', '-d', '-x', '100', '-y', '40', '-c', cwd, 'env', '-i', ...variables, ...shell)
    onTestFinished(() => void this.#tmux('kill-server'))
  }

  #tmux(...args: string[]): string {
    return execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', this.#socket, ...args], { encoding: 'utf8' })
  }

  screen(): string {
    return this.#tmux('capture-pane', '-p', '-J')
  }

  isFullScreen(): boolean {
    return this.#tmux('display-message', '-p', '#{alternate_on}').trim() === '1'
  }

  type(text: string): void {
    this.#tmux('send-keys', '-l', '--', text)
  }

  press(key: string): void {
    this.#tmux('send-keys', key)
  }

  enter(text = ''): void {
    this.type(`${text}\r`)
  }

  async shows(expected: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen()).toMatch(expected)
  }

  async answer(question: string | RegExp, text = ''): Promise<void> {
    await this.shows(question)
    this.enter(text)
  }
}

/** The script of an agent's program. */
export const agentScript = (login: 'logged-in' | 'logged-out' = 'logged-in') =>
  `exec '${process.execPath}' '${fileURLToPath(new URL('./stand-in-agent.js', import.meta.url))}' ${login}`
