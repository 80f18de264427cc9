import { failuresIn } from '../../output/model/failures.ts'
import { bad, caution, faint, state, strong } from '../../output/model/lines.ts'
import { skew } from '../../output/model/measures.ts'
import { fields, table } from '../../output/terminal/table.ts'
import type { Commands } from '../command.ts'
import type { Invocation } from '../invocation.ts'

export async function showStatus(cli: Invocation): Promise<void> {
  const status = await (await cli.connect()).status()
  await cli.show(status, async () => [
    ...(await fields({
      crew: strong(status.crew),
      station: `${status.station}, on ${status.listen} (pid ${status.pid})`,
      addresses: status.addresses.join(', '),
      home: status.home,
      records: `${status.records} (digest ${status.digest.slice(0, 12)})`,
      former: status.former.join(', '),
      problem: status.problem && bad(status.problem),
    })),
    ...failuresIn(status).flatMap((failure) => ['', [bad(failure)]]),
    '',
    ...(await table(status.stations, {
      station: ({ name, id }) => (id === status.stationId ? strong(`${name} (here)`) : name),
      state: ({ online }) => state(online ? 'online' : 'offline'),
      route: ({ route, roundTripMs }) =>
        route && `${route}${roundTripMs === null ? '' : `, ${roundTripMs} ms`}`,
      clock: ({ skewMs }) => (skewMs ? caution(skew(skewMs)) : null),
      rank: ({ admin }) => (admin ? 'admin' : 'member'),
      release: ({ release }) => release,
      problem: ({ online, problem }) => problem && (online ? bad : faint)(problem),
    })),
  ])
}

export const statusCommands: Commands = {
  status: {
    summary: 'Show this station, and which others are online',
    details: 'The digest is equal on two stations exactly when they count the same records.',
    examples: ['status'],
    define: (command, cli) => command.action(() => showStatus(cli)),
  },
}
