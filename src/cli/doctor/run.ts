import { codeOf, messageOf } from '../../base/errors.ts'
import { homeLayout, resolveHome } from '../../base/home.ts'
import { release } from '../../base/release.ts'
import { connect } from '../../client/connect.ts'
import type { Output } from '../../client/types.ts'
import { failuresIn } from '../../output/model/failures.ts'
import { accent, bad, caution, faint, good, type Span } from '../../output/model/lines.ts'
import { aligned } from '../../output/terminal/table.ts'
import { type AgentName, installedAgents } from '../installed-agents.ts'
import type { Invocation } from '../invocation.ts'
import { withProgress } from '../progress.ts'
import { checkAgents, listAgents } from './agents.ts'
import { type Finding, outcomesOf } from './finding.ts'
import { checkDisk, checkGit, checkNode } from './machine.ts'
import { checkClocks, checkReachability } from './network.ts'

const { ok, warning, failed } = outcomesOf('station')
const styles = { ok: good, warning: caution, failed: bad, skipped: faint }

export async function runDoctor(cli: Invocation): Promise<void> {
  const home = resolveHome(cli.home)
  const agents = installedAgents()
  const checks = await withProgress(
    cli,
    () => 'Checking…',
    async () => [
      checkNode(process.versions.node, agents),
      await checkGit(),
      checkDisk(home),
      ...(await askStation(home, agents).catch((error) => [
        whyNoAnswer(error, home),
        ...listAgents(agents),
        ...(['reachability', 'clocks'] as const).map((check) =>
          outcomesOf(check).skipped('Checked while the station runs.'),
        ),
      ])),
    ],
  )
  const isWell = checks.every(({ state }) => state !== 'failed')
  if (!isWell) cli.endAs('failed')
  await cli.show({ ok: isWell, checks }, () => aligned(checks.flatMap(rowsOf)))
}

const rowsOf = ({ check, state, detail, remedy }: Finding): Span[][] => [
  [styles[state](state), check, detail],
  ...(remedy?.trim().split('\n') ?? []).map((line) => ['', '', accent(line)]),
]

async function askStation(home: string, agents: AgentName[]): Promise<Finding[]> {
  const crew = await connect({ home })
  try {
    const status = await crew.status()
    // Another release may not know the calls that the agents' check makes.
    const canProbe = status.release === release && process.env.CREWMESH_TOKEN === undefined
    return [
      judgeStation(status),
      ...checkBackgroundWork(status),
      ...(canProbe ? await checkAgents(crew, status.station, agents) : listAgents(agents)),
      ...checkReachability(status),
      ...checkClocks(status),
    ]
  } finally {
    await crew.close()
  }
}

function judgeStation({ station, listen, home, problem, release: running }: Output<'status'>): Finding {
  if (problem) return failed(problem, `See ${homeLayout(home).logFile} for what led to it.`)
  return running === release
    ? ok(`${station} is running on ${listen}`)
    : warning(`${station} is running ${running}, and this is ${release}.`, 'Run `crewmesh restart`.')
}

const checkBackgroundWork = (status: Output<'status'>): Finding[] =>
  failuresIn(status).map((failure) =>
    outcomesOf('background').failed(
      failure,
      'Mend the cause. The station tries again by itself, or at once after `crewmesh restart`.',
    ),
  )

function whyNoAnswer(error: unknown, home: string): Finding {
  if (codeOf(error) === 'no-station')
    return warning(`There is no station in ${home}.`, 'Run `crewmesh` to found or join a crew.')
  return codeOf(error) === 'station-stopped'
    ? failed('It is not running.', 'Run `crewmesh start`, or `crewmesh service install` to keep it running.')
    : failed(messageOf(error), 'Run `crewmesh restart`.')
}
