import { existsSync } from 'node:fs'
import type { Output } from '../../client/types.ts'
import { caution, faint, nextStep, quoted, shortId, state } from '../../output/model/lines.ts'
import { outlineBlocks, planBlocks } from '../../output/model/plan.ts'
import { excerpt } from '../../output/model/table.ts'
import { layOut, table } from '../../output/terminal/table.ts'
import type { Commands } from '../command.ts'
import { confirm } from '../confirm.ts'
import { unlessInterrupted } from '../interruption.ts'
import type { Invocation } from '../invocation.ts'
import { showListing } from '../listing.ts'
import { keyOption, projectOption, withListingOptions } from '../options.ts'
import { textOrStdin } from '../stdin.ts'
import { fileText } from '../text-files.ts'

const fileOrIdArgument = ['<file-or-id>', 'a YAML or JSON file, - for stdin, or the id of a plan'] as const
const waitOption = ['--wait', 'until it has closed or needs a person; exit with 3 unless it is done'] as const

const isId = (typed: string) => /^[0-9a-f]+$/i.test(typed) && !existsSync(typed)
const readPlanFile = async (cli: Invocation, file: string) => ({
  file: file === '-' ? 'stdin' : file,
  content: await fileText(cli, file),
})

async function showPlan(cli: Invocation, known: Output<'planShow'>, wait = false): Promise<void> {
  const crew = await cli.connect()
  const { id } = known
  if (wait && known.state === 'running') await cli.note(faint(`Plan ${shortId(id)} is running.`))
  const plan = wait
    ? await unlessInterrupted(() => crew.planShow({ id, wait }), `plan show ${shortId(id)} --wait`)
    : known
  if (wait && plan.state !== 'done') cli.endAs('rejected')
  await cli.show(plan, () => layOut(planBlocks(plan)))
}

async function showFileOrId(
  cli: Invocation,
  typed: string,
  { wait, ...place }: { wait?: boolean; project?: string },
) {
  const crew = await cli.connect()
  if (isId(typed)) return showPlan(cli, await crew.planShow({ id: typed }), wait)
  const outline = await crew.planCheck({ ...place, ...(await readPlanFile(cli, typed)) })
  await cli.show(outline, () => layOut(outlineBlocks(outline)))
}

export const planCommands: Commands = {
  plan: {
    summary: 'Run units of work across the crew, in the order that they need',
    commands: {
      check: {
        summary: "Show a plan's waves, or why it cannot run",
        examples: ['plan check plan.yaml'],
        define: (command, cli) =>
          command
            .argument(...fileOrIdArgument)
            .option(...projectOption)
            .action((typed, options) => showFileOrId(cli, typed, options)),
      },
      run: {
        summary: 'Run a plan on the working tree, once you approve',
        details: 'Without a terminal or --yes, a plan from a file waits in `approvals`.',
        examples: ['plan run plan.yaml --wait', 'plan run 71be02c4'],
        define: (command, cli) =>
          command
            .argument(...fileOrIdArgument)
            .option('-y, --yes', 'approve it without being asked')
            .option(...waitOption)
            .option(...projectOption)
            .option(...keyOption)
            .action(async (typed, { yes = false, wait, key, ...place }) => {
              const crew = await cli.connect()
              const isAsked = !yes && process.stdin.isTTY === true && typed !== '-'
              if (isId(typed)) {
                const { id } = await crew.planShow({ id: typed })
                const request = (await crew.approvals()).find((one) => one.id === id)
                await cli.note(...quoted(request?.summary ?? ''))
                if (isAsked && request && !(await confirm('Run it?'))) return cli.endAs('failed')
                return showPlan(cli, await crew.planApprove({ id }), wait)
              }
              const file = { ...place, ...(await readPlanFile(cli, typed)) }
              if (isAsked) await cli.note(...(await layOut(outlineBlocks(await crew.planCheck(file)))))
              if (isAsked && !(await confirm('Run it?'))) return cli.endAs('failed')
              const plan = await crew.planRun({ ...file, key, approve: yes || isAsked })
              if (plan.heldBack.length > 0)
                await cli.note(
                  caution(`Held back, since they look like secrets: ${plan.heldBack.join(', ')}`),
                )
              await showPlan(cli, plan, wait)
            }),
      },
      show: {
        summary: 'Show how a plan stands',
        examples: ['plan show 71be02c4 --wait'],
        define: (command, cli) =>
          command
            .argument(...fileOrIdArgument)
            .option(...waitOption)
            .option(...projectOption)
            .action((typed, options) => showFileOrId(cli, typed, options)),
      },
      draft: {
        summary: 'Have a lead write a plan, which then waits in `approvals`',
        examples: ["plan draft 'Move every handler to the new logger'"],
        define: (command, cli) =>
          command
            .argument('<text>', 'what is wanted; - reads stdin')
            .option('--persona <name>', 'the lead')
            .option(...projectOption)
            .action(async (text, options) => {
              const lead = await (await cli.connect()).planDraft({
                ...options,
                text: await textOrStdin(cli, text),
              })
              await cli.show(lead, () => [
                `${lead.persona}@${lead.station} is drafting it, as assignment ${shortId(lead.id)}.`,
                nextStep('It will appear in', 'approvals'),
              ])
            }),
      },
      list: {
        summary: 'List plans, oldest first',
        examples: ['plan list'],
        define: (command, cli) =>
          withListingOptions(command).action(async (options) => {
            const crew = await cli.connect()
            await showListing(cli, {
              limit: options.limit,
              fetch: (limit) => crew.planList({ ...options, limit }),
              none: 'No plans.',
              lines: (plans) =>
                table(plans, {
                  id: ({ id }) => shortId(id),
                  state: (plan) => state(plan.state),
                  done: ({ units }) =>
                    `${units.filter((unit) => unit.state === 'done').length}/${units.length}`,
                  title: ({ title }) => excerpt(title),
                }),
            })
          }),
      },
      retry: {
        summary: 'Try a failed unit again, or give it to another persona',
        examples: ["plan retry 71be02c4 api 'The port is 8443' --persona ember"],
        define: (command, cli) =>
          command
            .argument('<id>', 'the plan')
            .argument('<unit>', 'the unit')
            .argument('[text]', 'words to add to its briefing; - reads stdin')
            .option('--persona <name>', 'who is to do it')
            .option(...waitOption)
            .action(async (id, unit, text, { persona, wait }) => {
              const input = { id, unit, persona, text: text && (await textOrStdin(cli, text)) }
              await showPlan(cli, await (await cli.connect()).planRetry(input), wait)
            }),
      },
      cancel: {
        summary: 'End a plan and release its personas; its branch stays',
        examples: ['plan cancel 71be02c4'],
        define: (command, cli) =>
          command
            .argument('<id>', 'the plan')
            .action(async (id) => showPlan(cli, await (await cli.connect()).planCancel({ id }))),
      },
    },
  },
}
