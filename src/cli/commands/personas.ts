import { limits } from '../../base/limits.ts'
import type { Input, Output } from '../../client/types.ts'
import type { Command, Commands } from '../command.ts'
import type { Invocation } from '../invocation.ts'
import { showRows } from '../listing.ts'
import { caution, type Line, nextStep, quoted, state, strong } from '../output/lines.ts'
import { fields, table } from '../output/table.ts'
import { textOf } from '../stdin.ts'
import { count, duration, formatDuration, repeated } from '../values.ts'

type Persona = Output<'personaShow'>

const nameArgument = ['<name>', "the persona's name"] as const

const saving =
  (operation: 'personaAdd' | 'personaEdit', did: string) => (command: Command, cli: Invocation) =>
    command
      .argument(...nameArgument)
      .option('--run <command>', "the shell command to run in each assignment's worktree")
      .option(
        '--role <role>',
        'what it does (default: worker); the exit status of a tester or reviewer is its verdict',
      )
      .option('--owns <subsystem=glob>', 'a subsystem that it owns; may be repeated', repeated)
      .option('--prompt <text>', 'put before every briefing; - reads stdin')
      .option(
        '--allow <stations>',
        'who may summon it, with commas between (default: all who are members now)',
        repeated,
      )
      .option('--permissions <level>', 'read, edit, ask or all; a --run command is not confined by it')
      .option('--slots <n>', 'assignments that it may run at once (default: 1)', count)
      .option('--setup <command>', 'run in the worktree before each assignment')
      .option(
        '--env <name[=value]>',
        "a variable to pass, by default the station's; may be repeated",
        repeated,
      )
      .option(
        '--copy <hostfile=path>',
        'a file to put in the worktree, never sent back; may be repeated',
        repeated,
      )
      .option(
        '--timeout <duration>',
        `how long it may run (default: ${formatDuration(limits.assignmentMs)})`,
        duration,
      )
      .option('--project <name-or-path>', 'offer it for this project only')
      .option('--all-projects', 'offer it for every project, as it is by default')
      .action(async (name, { timeout, prompt, permissions, ...options }) => {
        const crew = await cli.connect()
        const persona = await crew[operation]({
          ...options,
          name,
          timeoutMs: timeout,
          prompt: await textOf(cli, prompt),
          permissions: permissions as Input<'personaAdd'>['permissions'],
        })
        const address = `${persona.name}@${persona.station}`
        await cli.show(persona, () => [[`${did} `, strong(address), ` (${persona.role}).`]])
        await cli.narration.print(accessLines(persona))
        if (!cli.json) await cli.out.print([nextStep('Try it', `summon ${address} --wait`)])
      })

function accessLines({ name, station, allow, asks }: Persona): Line[] {
  const others = asks
    ? 'A summons from any other station waits for your approval.'
    : 'Any other station is refused.'
  const trust =
    allow.length > 0
      ? caution(`By summoning ${name}, ${allow.join(', ')} may now run code on ${station} as your user.`)
      : `Only ${station} itself may run code here by summoning ${name}.`
  return [trust, others]
}

async function definitionLines(persona: Persona): Promise<Line[]> {
  const described = await fields({
    persona: strong(`${persona.name}@${persona.station}`),
    role: persona.role,
    owns: persona.owns.join(', '),
    project: persona.project,
    setup: persona.setup,
    run: persona.run,
    env: persona.env.join(', '),
    copy: persona.copy.join(', '),
    allow: [persona.station, ...persona.allow].join(', ') + (persona.asks ? '; others must ask' : ''),
    permissions: persona.permissions,
    slots: String(persona.slots),
    timeout: formatDuration(persona.timeoutMs),
  })
  return persona.prompt ? [...described, '', 'Its prompt:', ...quoted(persona.prompt)] : described
}

export const personaCommands: Commands = {
  persona: {
    summary: 'Define the specialists that this station hosts',
    commands: {
      add: {
        summary: 'Define a persona here',
        details:
          'A station that may summon it can have code run on this machine as your user. The command gets the ' +
          'briefing on stdin, its output is the report, and `crewmesh` on its PATH acts as the persona.',
        examples: [
          "persona add harbor --role tester --owns 'api=src/api/**' --setup 'npm ci' --run 'npm test'",
        ],
        define: saving('personaAdd', 'Added'),
      },
      show: {
        summary: "Show a persona's definition",
        examples: ['persona show harbor'],
        define: (command, cli) =>
          command.argument(...nameArgument).action(async (name) => {
            const persona = await (await cli.connect()).personaShow({ name })
            await cli.show(persona, () => definitionLines(persona))
          }),
      },
      edit: {
        summary: 'Change a persona',
        details: "What is not given stays as it is. A list replaces the old one, and '' empties it.",
        examples: ['persona edit harbor --slots 2 --allow laptop,desk', "persona edit harbor --owns ''"],
        define: saving('personaEdit', 'Changed'),
      },
      remove: {
        summary: 'Remove a persona',
        details: 'What it is running finishes, and what is queued is refused. Its memory stays.',
        examples: ['persona remove harbor'],
        define: (command, cli) =>
          command.argument(...nameArgument).action(async (name) => {
            const removed = await (await cli.connect()).personaRemove({ name })
            await cli.show(removed, () => [`Removed ${removed.name}.`])
          }),
      },
    },
  },

  list: {
    summary: 'List every persona in the crew',
    examples: ['list'],
    define: (command, cli) =>
      command.action(async () =>
        showRows(cli, await (await cli.connect()).list(), {
          none: 'The crew has no personas yet. Define one with `crewmesh persona add`.',
          lines: (personas) =>
            table(personas, {
              name: ({ name }) => strong(name),
              station: ({ station }) => station,
              role: ({ role }) => role,
              state: (persona) => state(persona.state),
              load: ({ load, slots }) => `${load}/${slots}`,
              access: ({ allowed }) => (allowed ? null : caution('not granted')),
              project: ({ project }) => project,
              owns: ({ owns }) => owns.join(', '),
            }),
        }),
      ),
  },
}
