import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { isInstalled, skip } from '../../namespace.ts'
import { root, run } from '../../package/checkout.js'

const folder = join(root, '.cache/bench')
const releases = { nats: '2.29.3', hypercore: '11.39.5' }

/** Loads a peer's library from .cache, where it is installed on first use. */
export function peerLibrary(name: keyof typeof releases) {
  const prefix = join(folder, `${name}-${releases[name]}`)
  if (!existsSync(join(prefix, 'node_modules/.package-lock.json'))) {
    mkdirSync(prefix, { recursive: true })
    const quietly = ['--no-audit', '--no-fund', '--loglevel=error']
    run('npm', ['install', `--prefix=${prefix}`, ...quietly, `${name}@${releases[name]}`])
  }
  return createRequire(join(prefix, 'package.json'))(name)
}

/** The machine's own nats-server, or Debian's unpacked in .cache, which needs no root and starts no service. */
export function natsServer(): string {
  if (isInstalled('nats-server')) return 'nats-server'
  const cwd = join(folder, 'nats-server')
  const program = join(cwd, 'usr/sbin/nats-server')
  if (existsSync(program)) return program
  if (!isInstalled('apt-get')) skip('this benchmark needs nats-server, or apt-get to fetch it.')
  mkdirSync(cwd, { recursive: true })
  execFileSync('apt-get', ['download', 'nats-server'], { cwd, stdio: 'pipe' })
  for (const file of readdirSync(cwd).filter((name) => name.endsWith('.deb')))
    execFileSync('dpkg-deb', ['--extract', file, '.'], { cwd })
  return program
}
