import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { sha256 } from '../../base/bytes.ts'
import { stationNodeOptions } from '../../client/lifecycle.ts'
import { ownProgram } from '../../client/own-program.ts'
import { usageError } from '../failure.ts'
import { launchdService } from './launchd.ts'
import type { Service, ServiceSpec } from './manager.ts'
import { systemdService } from './systemd.ts'

const managers = { systemd: systemdService, launchd: launchdService }
export type ManagerName = keyof typeof managers

/** Builds the service for a home, using this installation of crewmesh and this shell's PATH. */
export function describeService(home: string, manager?: ManagerName): Service {
  const isDefault = home === join(homedir(), '.crewmesh')
  const spec: ServiceSpec = {
    suffix: isDefault ? '' : `-${sha256(home).slice(0, 8)}`,
    command: [process.execPath, ...stationNodeOptions, ownProgram, '--home', home, 'service', 'run'],
    searchPath: (process.env.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter),
  }
  const unfit = [...spec.command, spec.searchPath].find((text) => /\p{Cc}/u.test(text))
  if (unfit)
    throw usageError(`A service cannot use ${JSON.stringify(unfit)}, which holds a control character.`)
  return managers[manager ?? (process.platform === 'darwin' ? 'launchd' : 'systemd')](spec)
}
