import { ownCommand } from '../own-command.ts'

/** Not `crew`, which is the server that a summoned agent is given. */
export const serverName = 'crewmesh'

export interface InstallOptions {
  home: string
  name: string
  wakes: boolean
}

/** Brings a client's settings to this set-up, or to none, and returns the files that changed. */
export type Installer = (options: InstallOptions | undefined) => Promise<string[]>

export const serverOf = ({ home, name, wakes }: InstallOptions, wakeBy: 'hook' | 'codex') =>
  ownCommand(home, '--guest', `--as=${name}`, ...(wakes ? [`--wake-by=${wakeBy}`] : []))
