import { limits } from '../../base/limits.ts'
import type { Output } from '../../client/types.ts'
import { formatRoughDuration, skew } from '../../output/model/measures.ts'
import { type Finding, outcomesOf } from './finding.ts'

type Status = Output<'status'>

const othersIn = ({ stations, stationId }: Status) => stations.filter(({ id }) => id !== stationId)

export function checkReachability(status: Status): Finding[] {
  const { ok, warning, failed } = outcomesOf('reachability')
  const others = othersIn(status)
  const isLoopback = status.addresses.every((address) => /^(?:127\.|\[::1\]|localhost:)/.test(address))
  const own = isLoopback
    ? warning(
        'Only this machine can dial this station.',
        `To let others dial it, run \`crewmesh restart --listen 0.0.0.0:${limits.defaultPort}\`.`,
      )
    : ok(`Others are told to dial ${status.addresses.join(', ')}`)
  // One offline station may just be asleep, which is a warning. If all are offline, nothing leaves this
  // machine, which is a failure.
  const unreached = others.some(({ online }) => online) ? warning : failed
  return [
    own,
    ...others.map(({ name, online, route, problem }) => {
      if (!online)
        return unreached(
          `${name} is offline${problem ? `: ${problem}` : '.'}`,
          `Run \`crewmesh start\` on ${name}. If it is running, open a station's port that both can reach.`,
        )
      return problem
        ? failed(`${name}: ${problem}`, `Run \`crewmesh doctor\` on ${name}.`)
        : ok(`${name} is online${route ? ` (${route})` : ''}`)
    }),
  ]
}

export function checkClocks(status: Status): Finding[] {
  const { ok, warning, skipped } = outcomesOf('clocks')
  const linked = othersIn(status).filter(({ route }) => route)
  if (linked.length === 0) return [skipped('No other station is online to compare with.')]
  const remedy =
    'Turn on network time where it is wrong: `timedatectl set-ntp true`, or Date & Time in macOS settings.'
  const skewed = linked.flatMap(({ name, skewMs }) =>
    skewMs ? warning(`${name} is ${skew(skewMs)}.`, remedy) : [],
  )
  return skewed.length > 0
    ? skewed
    : [ok(`All within ${formatRoughDuration(limits.notableSkewMs)} of this one`)]
}
