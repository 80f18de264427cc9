import { limits } from '../../base/limits.ts'
import type { Output } from '../../client/types.ts'
import { hostOf, progressLine } from '../../output/model/assignment.ts'
import { caution, faint, type Line, nextStep, shortId, strong } from '../../output/model/lines.ts'
import type { Commands } from '../command.ts'
import { usageError } from '../failure.ts'
import { keyOption, projectOption } from '../options.ts'
import { withProgress } from '../progress.ts'
import { textOrStdin } from '../stdin.ts'
import { duration, formatDuration, repeated } from '../values.ts'
import { watch } from '../watch.ts'

const outcomeDetails =
  'The exit status is 0 if the work is done, 3 on a REJECT, and 1 if it failed, was refused, expired, was released or ' +
  "outlasted --timeout. Ctrl-C only stops watching. An agent's screen goes to stderr, and with --json so does the report."

const summonedLine = (summoned: Output<'summon'>): Line => [
  'Summoned ',
  strong(hostOf(summoned)),
  summoned.tree ? ` with tree ${shortId(summoned.tree)} of ${summoned.project}` : ' with no code',
  faint(` (assignment ${shortId(summoned.id)})`),
]

export const summonCommands: Commands = {
  summon: {
    summary: 'Give a persona a task, with your working tree',
    details:
      'Inside a git repository the working tree goes along, uncommitted changes included. Ignored files stay ' +
      'here, as do untracked files that look like secrets. A summons waits while its host is offline.\n\n' +
      `With --wait it goes on as \`crewmesh wait\` does. ${outcomeDetails}`,
    examples: [
      "summon harbor 'check my change' --wait",
      "summon --owner src/api/auth.ts 'check my change' --wait",
      "summon --continue 3fa81c07 'also handle an expired token' --wait",
      'summon --role reviewer --ref 3fa81c07 --base main',
    ],
    define: (command, cli) =>
      command
        .usage('[options] (<persona> | --role <role> | --owner <path> | --continue <id>) [task]')
        .argument('[persona]', 'a name, for its least busy host, or name@station')
        .argument('[task]', 'the briefing; - reads stdin')
        .option('--role <role>', 'choose a persona by its role')
        .option('--owner <path-or-subsystem>', 'choose the persona that owns this')
        .option('--continue <id>', 'follow up an assignment that has ended, on the same host and branch')
        .option('--situation <text>', 'for the briefing: what has led to this')
        .option('--goal <text>', 'what the task is for')
        .option('--file <path>', 'a file that matters; may be repeated', repeated)
        .option('--constraints <text>', 'what it must keep to, or leave alone')
        .option('--deliverable <text>', 'what it is to hand back')
        .option('--success <text>', 'how it will be judged')
        .option('--wait', 'stream the report, and end with the outcome')
        .option('--timeout <duration>', 'like --wait, but stop watching after this long', duration)
        .option('--no-code', 'send no code')
        .option('--ref <ref-or-assignment>', "send this commit, or this assignment's result, instead")
        .option('--base <ref>', 'what the code is to be compared with')
        .option(
          '--expires <duration>',
          `how long it may wait to be started (default: ${formatDuration(limits.summonsMs)})`,
          duration,
        )
        .option(...projectOption)
        .option(...keyOption)
        .action(
          async (first, second, { wait, timeout, expires, file: files, continue: continues, ...options }) => {
            const isChosen = [options.role, options.owner, continues].some((given) => given !== undefined)
            if (isChosen ? second !== undefined : first === undefined)
              throw usageError(
                'Either name a persona or choose one with --role, --owner or --continue, then give the task in quotes.',
              )
            const [persona, task] = isChosen ? [undefined, first] : [first, second]
            const crew = await cli.connect()
            const request = {
              ...options,
              persona,
              files,
              continues,
              task: await textOrStdin(cli, task),
              expiresMs: expires,
            }
            const summoned = await withProgress(
              cli,
              () => (options.code ? 'Packing the code…' : undefined),
              () => crew.summon(request),
            )
            const { id, heldBack } = summoned
            if (heldBack.length > 0)
              await cli.note(
                caution(
                  `Held back, in case of secrets: ${heldBack.join(', ')}. To send one, \`git add\` it.`,
                ),
              )
            if (wait || timeout)
              return watch(cli, id, {
                timeoutMs: timeout,
                opening: summonedLine(summoned),
                extra: { heldBack },
              })
            await cli.show(summoned, () => [
              summonedLine(summoned),
              ...(summoned.reason ? [progressLine(summoned)] : []),
              nextStep('Watch it', `wait ${shortId(id)}`),
            ])
          },
        ),
  },

  wait: {
    summary: "Stream an assignment's report, and end with its outcome",
    details: outcomeDetails,
    examples: ['wait 3fa81c07', 'wait 3fa81c07 --timeout 10m --json'],
    define: (command, cli) =>
      command
        .argument('<id>', 'the assignment')
        .option('--timeout <duration>', 'stop watching after this long', duration)
        .action((id, { timeout }) => watch(cli, id, { timeoutMs: timeout })),
  },
}
