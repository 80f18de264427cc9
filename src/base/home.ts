import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

export const resolveHome = (home?: string): string =>
  resolve(home || process.env.CREWMESH_HOME || join(homedir(), '.crewmesh'))

/** Everything that a station keeps in its home folder. */
export const homeLayout = (home: string) => ({
  key: join(home, 'station.key'),
  /** The new key, while a change of key is under way. */
  nextKey: join(home, 'station.key.next'),
  /** What the station needs to find its crew again if the log is lost. */
  rejoinFile: join(home, 'lifeline.json'),
  /** A damaged log, set aside until its segments have been recovered. */
  salvage: join(home, 'salvage'),
  settings: join(home, 'station.json'),
  contact: join(home, 'contact.json'),
  socket: join(home, 'station.sock'),
  logFile: join(home, 'station.log'),
  log: join(home, 'log'),
  views: join(home, 'views'),
  /** The local store: state that is private to this station and is not in the log. */
  notes: join(home, 'notes'),
  blobs: join(home, 'blobs'),
  personas: join(home, 'personas'),
  git: join(home, 'git'),
  worktrees: join(home, 'worktrees'),
  scratch: join(home, 'scratch'),
  agents: join(home, 'agents'),
  screens: join(home, 'screens'),
  prompts: join(home, 'prompts'),
  bin: join(home, 'bin'),
  /** A cached list of a guest's tools, for when the station is not running. */
  guestTools: join(home, 'window-tools.json'),
})

export type HomeLayout = ReturnType<typeof homeLayout>

/** How to reach the running station. The station rewrites it at each start. */
export interface Contact {
  socket: string
  /** The operator's token. */
  token: string
  /**
   * The home that the station was started in. It stops a copied home from reaching the original's station.
   */
  home: string
}
