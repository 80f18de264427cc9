import type { Output } from '../../client/types.ts'
import { bad, good, type Line, nextStep, shortId, state } from '../../output/model/lines.ts'
import { verdictLines } from '../../output/model/records.ts'
import type { CommandDefinition, Commands } from '../command.ts'
import { showListing } from '../listing.ts'
import { keyOption, projectOption, withListingOptions } from '../options.ts'
import { textOrStdin } from '../stdin.ts'

const subjectOption = [
  '--subject <ref-or-report>',
  'a git ref, a report, an assignment or a task (default: the working tree)',
] as const

const verdictCommand = (result: 'PASS' | 'REJECT', details: string, example: string): CommandDefinition => ({
  summary: `Give a ${result}`,
  details,
  examples: [example],
  define: (command, cli) =>
    command
      .argument('<reason>', 'why; - reads stdin')
      .option('--observations <text>', 'remarks that do not block')
      .option(...subjectOption)
      .option(...projectOption)
      .option(...keyOption)
      .action(async (reason, options) => {
        const crew = await cli.connect()
        const verdict = await crew.verdict({ ...options, result, reason: await textOrStdin(cli, reason) })
        await cli.show(verdict, () => verdictLines(verdict))
      }),
})

function gateLines({ ok, subject, passes, rejects, checks, task }: Output<'verdictCheck'>): Line[] {
  const verdicts = [
    ...[...passes, ...rejects].flatMap(verdictLines),
    ...checks.map((check) => [`Check ${check.name}: `, state(check.state)]),
  ]
  const unmet = checks.find((check) => check.state === 'missing' || check.state === 'failed')
  if (ok) return [[good('Open'), `: ${shortId(subject)} has a PASS and no REJECT.`], ...verdicts]
  if (task && rejects.length === 0 && !unmet)
    return [
      [bad('Closed'), `: ${shortId(subject)} belongs to a task whose ${task.gate} gate is closed.`],
      nextStep('See why', `task show ${shortId(task.id)}`),
    ]
  return [
    [
      bad('Closed'),
      `: ${shortId(subject)} has ${rejects.length > 0 ? 'a REJECT' : unmet ? `not passed the check ${unmet.name}` : 'no PASS'}.`,
    ],
    ...verdicts,
    nextStep(
      rejects.length > 0 ? 'After a fix' : 'Ask for a verdict',
      `summon ${unmet?.persona ?? '--role tester'} --wait`,
    ),
  ]
}

export const verdictCommands: Commands = {
  verdict: {
    summary: 'Judge code or a report, and check the judgements',
    commands: {
      pass: verdictCommand(
        'PASS',
        'It holds for exactly this tree: any change voids it.',
        "verdict pass 'reviewed the token checks'",
      ),
      reject: verdictCommand(
        'REJECT',
        'One REJECT outweighs any number of PASSes.',
        "verdict reject 'leaks the key' --subject HEAD",
      ),
      list: {
        summary: 'List verdicts, oldest first',
        examples: ['verdict list'],
        define: (command, cli) =>
          withListingOptions(command).action(async (options) => {
            const crew = await cli.connect()
            await showListing(cli, {
              limit: options.limit,
              fetch: (limit) => crew.verdictList({ ...options, limit }),
              none: 'No verdicts.',
              lines: (verdicts) => verdicts.flatMap(verdictLines),
            })
          }),
      },
      withdraw: {
        summary: 'Take back a verdict',
        details: "Only its author can, or the operator of the author's station.",
        examples: ['verdict withdraw e6a3f190'],
        define: (command, cli) =>
          command.argument('<id>', 'the verdict').action(async (id) => {
            const withdrawn = await (await cli.connect()).verdictWithdraw({ id })
            await cli.show(withdrawn, () => [`Withdrew verdict ${shortId(withdrawn.id)}.`])
          }),
      },
      check: {
        summary:
          'Exit with 3 unless the working tree has a PASS, no REJECT, and the checks that the rules ask',
        examples: ['verdict check && git push'],
        define: (command, cli) =>
          command
            .option(...subjectOption)
            .option(
              '--base <ref>',
              'the commit whose rules apply (default: what was last pushed, or else HEAD)',
            )
            .option(...projectOption)
            .action(async (options) => {
              const gate = await (await cli.connect()).verdictCheck(options)
              if (!gate.ok) cli.endAs('rejected')
              await cli.show(gate, () => gateLines(gate))
            }),
      },
    },
  },
}
