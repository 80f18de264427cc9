import { caution, strong } from '../../output/model/lines.ts'
import type { Commands } from '../command.ts'
import { textOrStdin } from '../stdin.ts'

const forceOption = ['--force', 'even with open work or unread mail'] as const

export const membershipCommands: Commands = {
  station: {
    summary: 'Remove a station, or make it an admin',
    commands: {
      remove: {
        summary: 'Take a station out of the crew',
        details:
          'It is cut off wherever this is known, its assignments end, and its invites die. What it has written that this station has not seen will count nowhere.',
        examples: [
          "station remove laptop 'It was stolen'",
          'station remove buildbox --recovery-key - < key.txt',
        ],
        define: (command, cli) =>
          command
            .argument('<name>', 'the station')
            .argument('[reason]', 'why')
            .option('--from <record>', 'also discard this record of its, and all that it wrote later')
            .option('--recovery-key <key>', 'outranks every admin, and makes this station one; - reads stdin')
            .action(async (name, reason, { from, recoveryKey }) => {
              const removed = await (await cli.connect()).stationRemove({
                name,
                reason,
                from,
                recoveryKey: await textOrStdin(cli, recoveryKey),
              })
              const { admitted, alsoOut } = removed
              await cli.show(removed, () => [
                ['Removed ', strong(removed.name), '. It keeps whatever it has already read.'],
                ...(admitted.length > 0
                  ? [caution(`These were admitted by it, and stay: ${admitted.join(', ')}.`)]
                  : []),
                ...(alsoOut.length > 0
                  ? [caution(`Their admissions were discarded, so these are out too: ${alsoOut.join(', ')}.`)]
                  : []),
              ])
            }),
      },
      promote: {
        summary: 'Make a member an admin, one rank below this station',
        examples: ['station promote desk'],
        define: (command, cli) =>
          command.argument('<name>', 'the station').action(async (name) => {
            const promoted = await (await cli.connect()).stationPromote({ name })
            await cli.show(promoted, () => [[strong(promoted.name), ' is an admin.']])
          }),
      },
    },
  },

  leave: {
    summary: 'Take this station out of the crew',
    details: 'Its home stays, and can still be read. To come back, join from a new one.',
    examples: ['leave'],
    define: (command, cli) =>
      command.option(...forceOption).action(async (options) => {
        const left = await (await cli.connect()).leave(options)
        if (left.isKnown) await (await import('../../client/lifecycle.ts')).stop({ home: cli.home })
        await cli.show(left, () => [
          left.isKnown
            ? 'This station has left the crew, and has stopped.'
            : 'This station has left. No member is online to hear that, so leave it running until one is.',
        ])
      }),
  },

  rekey: {
    summary: 'Give this station a new key, and retire the old one',
    details:
      "It keeps its name, rank and personas, and any copy of its home is cut off. Other hosts' personas must allow it anew.",
    examples: ['rekey'],
    define: (command, cli) =>
      command.option(...forceOption).action(async ({ force }) => {
        const started = await (await import('../../client/lifecycle.ts')).rekey({ force, home: cli.home })
        await cli.show(started, () => [[strong(started.station), ' is running with a new key.']])
      }),
  },
}
