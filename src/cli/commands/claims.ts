import type { Output } from '../../client/types.ts'
import { counted, shortId } from '../../output/model/lines.ts'
import { formatTime } from '../../output/model/measures.ts'
import { excerpt } from '../../output/model/table.ts'
import { table } from '../../output/terminal/table.ts'
import type { Commands } from '../command.ts'
import { showRows } from '../listing.ts'
import { projectOption, withListingOptions } from '../options.ts'
import { duration } from '../values.ts'

const claimLines = (claims: Output<'claimList'>) =>
  table(claims, {
    id: ({ id }) => shortId(id),
    holder: ({ holder }) => holder,
    until: ({ expires }) => formatTime(expires),
    paths: ({ paths }) => paths.join(' '),
    reason: ({ reason }) => excerpt(reason),
  })

export const claimCommands: Commands = {
  claim: {
    summary: 'Tell the crew that you are changing these files',
    details:
      "An overlap with somebody else's claim is refused, and a plan's units wait for yours. Claiming again renews it.",
    examples: ["claim src/api 'docs/*.md' --expires 4h"],
    define: (command, cli) =>
      command
        .argument('<path...>', 'files, folders or globs')
        .option('--expires <duration>', 'how long it lasts (default: 2h)', duration)
        .option('--reason <text>', 'why')
        .option(...projectOption)
        .action(async (paths, { expires, ...options }) => {
          const claim = await (await cli.connect()).claim({ ...options, paths, expiresMs: expires })
          await cli.show(claim, () => claimLines([claim]))
        }),
    commands: {
      list: {
        summary: 'List who holds which files',
        examples: ['claim list'],
        define: (command, cli) =>
          withListingOptions(command).action(async (options) => {
            // The parent command `claim` also declares --project, so commander gives the value to the parent.
            const { project } = command.optsWithGlobals() as { project?: string }
            await showRows(cli, await (await cli.connect()).claimList({ ...options, project }), {
              none: 'Nothing is claimed.',
              lines: claimLines,
            })
          }),
      },
      release: {
        summary: 'Give up your claims on these paths, or all of them',
        details: "By its id, a person can release anybody's claim.",
        examples: ['claim release src/api'],
        define: (command, cli) =>
          command
            .argument('[path-or-id...]', 'paths, or ids of claims')
            .option(...projectOption)
            .action(async (paths) => {
              const { project } = command.optsWithGlobals() as { project?: string }
              const released = await (await cli.connect()).claimRelease({ paths, project })
              await cli.show(released, () => [`Released ${counted(released.length, 'claim')}.`])
            }),
      },
    },
  },
}
