import { ownCommand } from '../own-command.ts'

/** The name must differ from `crew`, which is the server that a summoned agent is given. */
export const serverName = 'crewmesh'

export interface InstallOptions {
  home: string
  name: string
  wakes: boolean
}

/**
 * Adds crewmesh to a client's settings, or removes it if given no options. Returns the files that changed.
 */
export type Installer = (options: InstallOptions | undefined) => Promise<string[]>

export const serverOf = ({ home, name, wakes }: InstallOptions, wakeBy: 'hook' | 'codex') =>
  ownCommand(home, '--guest', `--as=${name}`, ...(wakes ? [`--wake-by=${wakeBy}`] : []))
