import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { root, run } from './checkout.js'

/** True when this script is run as `prepare` by the `npm install` that `installIfNeeded` started. */
export const installing = process.env.CREWMESH_INSTALLING === root

export function installIfNeeded() {
  if (matchesLockFile()) return
  // npm hands its own flags down to scripts. Those of a global, production or dry run must not apply here.
  const local = ['--global=false', '--location=project', `--prefix=${root}`, '--dry-run=false']
  run('npm', ['install', '--no-save', '--include=dev', '--no-audit', '--no-fund', ...local], {
    CREWMESH_INSTALLING: root,
  })
}

function matchesLockFile() {
  // npm writes this file last, so an interrupted install does not pass for a whole one.
  const installed = packagesIn('node_modules/.package-lock.json')
  const locked = packagesIn('package-lock.json')
  if (!installed || !locked) return false
  return Object.entries(locked).every(([path, { version, optional }]) =>
    installed[path] ? installed[path].version === version : optional || path === '',
  )
}

function packagesIn(lockFile) {
  const path = join(root, lockFile)
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : undefined
}
