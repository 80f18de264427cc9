import { limits } from '../../base/limits.ts'
import { accent, caution, faint, nextStep } from '../../output/model/lines.ts'
import { formatTime } from '../../output/model/measures.ts'
import type { Commands } from '../command.ts'
import { foundedLines, joinedLines, joinWithProgress, runningLine } from '../enrolment.ts'
import { textOrStdin } from '../stdin.ts'
import { duration, formatDuration, repeated } from '../values.ts'

const lifecycle = () => import('../../client/lifecycle.ts')

const stationOption = ['--station <name>', "this station's name (default: the machine's)"] as const
const listenOption = [
  '--listen <host:port>',
  `where to listen (default: CREWMESH_LISTEN, or all interfaces, port ${limits.defaultPort}); port 0 picks one and keeps it`,
] as const
const moveOption = [listenOption[0], 'listen here from now on; port 0 picks one and keeps it'] as const

const announceOption = [
  '--announce <host[:port]>',
  "where others are to dial, in place of this machine's addresses; may be repeated, and '' undoes it",
  repeated,
] as const

export const stationCommands: Commands = {
  init: {
    summary: 'Found a crew and start its first station',
    details: 'Best run on the machine that the others can reach. It shows the recovery key, once.',
    examples: ['init', 'init --crew acme --station buildbox --listen 0.0.0.0:7500'],
    define: (command, cli) =>
      command
        .option('--crew <name>', "the crew's name (default: after the station)")
        .option(...stationOption)
        .option(...listenOption)
        .option(...announceOption)
        .action(async (options) => {
          const founded = await (await lifecycle()).init({ ...options, home: cli.home })
          await cli.show(founded, () => foundedLines(founded))
        }),
  },

  invite: {
    summary: 'Make an invite that admits one more station',
    details: 'Only the invite goes to stdout. Whoever holds it can join, so pass it on privately.',
    examples: ['invite', 'invite --admin --expires 2d'],
    define: (command, cli) =>
      command
        .option('--admin', 'let the newcomer invite and remove others')
        .option(
          '--expires <duration>',
          `how long it lasts (default: ${formatDuration(limits.inviteMs)})`,
          duration,
        )
        .action(async ({ admin, expires }) => {
          const made = await (await cli.connect()).invite({ admin, expiresMs: expires })
          await cli.show(made, () => [made.invite])
          await cli.note(
            '',
            `This admits one station${admin ? ', as an admin,' : ''} until ${formatTime(made.expires)}. Pass it on privately.`,
            'The newcomer will be able to read all that the crew has shared or will share: every message',
            'and report, whoever it is addressed to, verdicts, memory, and the code sent with summonses.',
            ['On the other machine: ', accent('crewmesh join INVITE')],
          )
          if (made.loopbackOnly) {
            await cli.note(
              caution('This station has only a loopback address, so the invite works only on this machine.'),
              nextStep('To be reached from others', `restart --listen 0.0.0.0:${limits.defaultPort}`),
            )
          }
        }),
  },

  join: {
    summary: 'Join a crew and start this station',
    details: 'Returns once the station is admitted and holds the roster.',
    examples: ['join INVITE --station laptop'],
    define: (command, cli) =>
      command
        .argument('<invite>', 'what `crewmesh invite` printed, or - to read it from stdin')
        .option(...stationOption)
        .option(...listenOption)
        .option(...announceOption)
        .action(async (typed, options) => {
          const invite = await textOrStdin(cli, typed)
          const joined = await joinWithProgress(cli, { ...options, invite })
          await cli.show(joined, () => joinedLines(joined))
        }),
  },

  start: {
    summary: 'Start the station, unless it is running',
    examples: ['start', 'start --foreground'],
    define: (command, cli) =>
      command
        .option('--foreground', 'run it in this process, with its log on stderr')
        .option(...moveOption)
        .option(...announceOption)
        .action(async ({ foreground, ...where }) => {
          const { start, startInForeground } = await lifecycle()
          const options = { ...where, home: cli.home }
          const log = (text: string) => void cli.err.print(text.split('\n').map(faint))
          const started = await (foreground ? startInForeground(options, log) : start(options))
          await cli.show(started, () => [runningLine(started)])
        }),
  },

  stop: {
    summary: 'Stop the station',
    details: 'Returns once it has gone. Mail and summonses for it wait on the other stations.',
    examples: ['stop'],
    define: (command, cli) =>
      command.action(async () => {
        const stopped = await (await lifecycle()).stop({ home: cli.home })
        await cli.show(stopped, () => [
          `The station ${stopped.wasRunning ? 'has stopped' : 'was not running'}.`,
        ])
      }),
  },

  restart: {
    summary: 'Stop the station and start it again',
    examples: ['restart', 'restart --listen 0.0.0.0:7500'],
    define: (command, cli) =>
      command
        .option(...moveOption)
        .option(...announceOption)
        .action(async (where) => {
          const started = await (await lifecycle()).restart({ ...where, home: cli.home })
          await cli.show(started, () => [runningLine(started)])
        }),
  },
}
