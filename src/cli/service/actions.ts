import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { homeLayout, resolveHome } from '../../base/home.ts'
import { limits } from '../../base/limits.ts'
import {
  requireOperatorHome,
  start,
  startInForeground,
  statusIfRunning,
  stop,
} from '../../client/lifecycle.ts'
import { faint, nextStep, strong } from '../../output/model/lines.ts'
import type { Invocation } from '../invocation.ts'
import { runProgram } from '../run-program.ts'
import { describeService, type ManagerName } from './describe.ts'
import type { CommandLine, Service } from './manager.ts'

interface Options {
  manager?: ManagerName | undefined
  print?: boolean | undefined
}

const runManagerCommand = (command: CommandLine) =>
  runProgram(...command).catch((error) => {
    throw new CrewError(
      'service-refused',
      `\`${command.join(' ')}\` failed. Without a service manager, have your own run \`crewmesh service run\`.\n${messageOf(error)}`,
    )
  })

export async function installService(cli: Invocation, { manager, print }: Options): Promise<void> {
  const service = describeService(resolveHome(cli.home), manager)
  const { file, text, advice } = service
  if (print) {
    await (cli.json ? cli.out.json({ file, text }) : cli.out.write(text))
    return cli.note(faint(`It belongs in ${file}.`))
  }
  const home = requireOperatorHome(cli.home)
  // `statusIfRunning` also throws if the home belongs to no crew.
  const wasRunning = (await statusIfRunning(home)) !== undefined
  const wasInstalled = existsSync(file)
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, text)
  try {
    const { station, pid } = await startUnderManager(service, home, wasInstalled)
    await cli.show({ file, station, pid }, () => [
      [
        strong(station),
        ' now runs as a service, which starts at login and after a crash ',
        faint(`(${file})`),
      ],
      advice,
    ])
  } catch (error) {
    if (!wasInstalled) await remove(service)
    if (wasRunning) await start({ home })
    throw error
  }
}

/** Restarts the station under the manager. It registers first, so a missing manager stops nothing. */
async function startUnderManager(service: Service, home: string, wasInstalled: boolean) {
  if (wasInstalled) await runProgram(...service.unregister).catch(() => {})
  for (const command of service.register) await runManagerCommand(command)
  await stop({ home })
  await runManagerCommand(service.start)
  for (const deadline = Date.now() + limits.lifecycleMs; Date.now() < deadline; ) {
    const status = await statusIfRunning(home)
    if (status) return status
    await delay(limits.progressMs)
  }
  throw new CrewError(
    'cannot-start',
    `The service's station does not answer. See ${homeLayout(home).logFile}.`,
  )
}

async function remove({ unregister, file }: Service): Promise<void> {
  // Unregistering fails if the manager never loaded the service. Removing the file is then enough.
  await runProgram(...unregister).catch(() => {})
  await rm(file)
}

export async function uninstallService(cli: Invocation, { manager, print }: Options): Promise<void> {
  const home = requireOperatorHome(cli.home)
  const service = describeService(home, manager)
  const { file, unregister } = service
  if (print)
    return cli.show({ file, command: unregister }, () => [
      `It would run \`${unregister.join(' ')}\`, and remove ${file}.`,
    ])
  const wasInstalled = existsSync(file)
  if (wasInstalled) await remove(service)
  await cli.show({ file, wasInstalled }, () =>
    wasInstalled
      ? [`Removed ${file}.`, nextStep('To run the station without it', 'start')]
      : ['No service was installed for this station.'],
  )
}

/**
 * Runs the station for a service manager, and succeeds if a station is already running. The manager would
 * retry a failure until that station was stopped, and so would undo the stop.
 */
export async function runService(cli: Invocation): Promise<void> {
  await startInForeground({ home: cli.home }, (text) => void cli.note(...text.split('\n'))).catch((error) => {
    if (codeOf(error) !== 'already-running') throw error
    return cli.note('The station is already running, outside the service.')
  })
}
