import { caution, faint, type Line, quoted, state, strong } from '../../output/model/lines.ts'
import { fields, table } from '../../output/terminal/table.ts'
import type { Commands } from '../command.ts'
import { showRows } from '../listing.ts'
import { defineSaveCommand, nameArgument, type PersonaInfo } from '../persona-options.ts'
import { checkReadiness, readinessLines } from '../readiness.ts'
import { formatDuration } from '../values.ts'

async function definitionLines(persona: PersonaInfo): Promise<Line[]> {
  const described = await fields({
    persona: strong(`${persona.name}@${persona.station}`),
    role: persona.role,
    owns: persona.owns.join(', '),
    project: persona.project,
    setup: persona.setup,
    wrapper: persona.wrapper,
    run: persona.run,
    agent: persona.agent ?? persona.acp,
    model: persona.model,
    family: persona.family,
    env: persona.env.join(', '),
    copy: persona.copy.join(', '),
    allow: [persona.station, ...persona.allow].join(', ') + (persona.asks ? '; others must ask' : ''),
    permissions: persona.permissions,
    commands: persona.commands.join('; '),
    mcp: persona.mcp.join('; '),
    approvers: persona.approvers.join(', '),
    slots: String(persona.slots),
    timeout: formatDuration(persona.timeoutMs),
    ...(persona.run === null && {
      tokens: String(persona.maxTokens),
      patience: formatDuration(persona.patienceMs),
    }),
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
          'A station that may summon it can have code run on this machine as your user. An agent uses your ' +
          'own login. A --run command gets the briefing on stdin, and its output is the report; as a tester or ' +
          'reviewer, its exit status is its verdict.',
        examples: [
          "persona add forge --agent codex --role engineer --command 'npm test'",
          'persona add atlas --agent claude --role lead',
          "persona add harbor --role tester --owns 'api=src/api/**' --setup 'npm ci' --run 'npm test'",
        ],
        define: defineSaveCommand('personaAdd', 'Added'),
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
      check: {
        summary: "Check that an agent's adapter is installed and logged in",
        details: 'It spends no tokens. The exit status is 1 if the agent could not start.',
        examples: ['persona check forge', 'persona check forge --install'],
        define: (command, cli) =>
          command
            .argument(...nameArgument)
            .option('--install', 'install the adapter, if it is missing, without asking')
            .action(async (name, { install }) => {
              const found = await checkReadiness(cli, name, install)
              if (found.state !== 'ready') cli.endAs('failed')
              await cli.show(found, () =>
                found.state === 'ready' ? [`${name} is ready.`] : readinessLines(name, found),
              )
            }),
      },
      edit: {
        summary: 'Change a persona',
        details: "What is not given stays as it is. A list replaces the old one, and '' empties it.",
        examples: ['persona edit harbor --slots 2 --allow laptop,desk', "persona edit harbor --owns ''"],
        define: defineSaveCommand('personaEdit', 'Changed'),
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
              family: ({ family, runtime }) => family ?? (runtime === 'guest' ? faint('window') : null),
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
