import { caution, counted, shortId } from '../../output/model/lines.ts'
import type { Commands } from '../command.ts'
import { duration } from '../values.ts'

export const retentionCommands: Commands = {
  redact: {
    summary: 'Erase the text of a message, report or memory on every station',
    details:
      'For its author or an admin. Who wrote it, to whom and when stays. A secret that has been shared should be changed all the same.',
    examples: ['redact 0cddcdc0'],
    define: (command, cli) =>
      command.argument('<id>', 'any record that has text').action(async (id) => {
        const redacted = await (await cli.connect()).redact({ id })
        const { offline } = redacted
        await cli.show(redacted, () => [
          `Redacted ${shortId(redacted.id)}.`,
          ...(offline.length > 0 ? [caution(`It stays on ${offline.join(', ')} until they are back.`)] : []),
        ])
      }),
  },

  gc: {
    summary: 'Remove old code, worktrees and screens now',
    details:
      'The station does this by itself every few hours. Work that has not reached its owner is never removed.',
    examples: ['gc --older-than 7d'],
    define: (command, cli) =>
      command
        .option('--older-than <duration>', 'default: 30d, or `keepDays` in station.json', duration)
        .action(async ({ olderThan }) => {
          const removed = await (await cli.connect()).gc({ olderThanMs: olderThan })
          const { blobs, screens, worktrees, commits } = removed
          await cli.show(removed, () => [
            `Removed ${counted(blobs, 'blob')}, ${counted(screens, 'screen')}, ${counted(worktrees, 'worktree')} and ${counted(commits, 'commit')}.`,
          ])
        }),
  },
}
