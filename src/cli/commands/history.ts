import { limits } from '../../base/limits.ts'
import { eventLines } from '../../output/model/records.ts'
import type { Commands } from '../command.ts'
import { noLimit, showListing } from '../listing.ts'
import { withListingOptions } from '../options.ts'

export const historyCommands: Commands = {
  history: {
    summary: "Show the crew's paper trail, oldest first",
    examples: ['history', 'history --follow --limit 5'],
    define: (command, cli) =>
      withListingOptions(command)
        .option('--follow', 'then show each event as it arrives')
        .action(async ({ follow, ...options }) => {
          const crew = await cli.connect()
          if (!follow) {
            return showListing(cli, {
              limit: options.limit,
              fetch: (limit) => crew.history({ ...options, limit }),
              none: 'Nothing has happened yet.',
              lines: (events) => events.flatMap(eventLines),
            })
          }
          const limit = options.limit ?? (cli.json ? noLimit : limits.recentRows)
          for await (const event of crew.followHistory({ ...options, limit }))
            await cli.show(event, () => eventLines(event))
        }),
  },
}
