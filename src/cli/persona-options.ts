import { limits } from '../base/limits.ts'
import type { Input, Output } from '../client/types.ts'
import { caution, type Line, nextStep, strong } from '../output/model/lines.ts'
import type { Command } from './command.ts'
import type { Invocation } from './invocation.ts'
import { checkReadiness, readinessLines } from './readiness.ts'
import { textOrStdin } from './stdin.ts'
import { count, duration, formatDuration, repeated } from './values.ts'

export type PersonaInfo = Output<'personaShow'>

export const nameArgument = ['<name>', "the persona's name"] as const

/** The options and the action that `persona add` and `persona edit` share. */
export const defineSaveCommand =
  (operation: 'personaAdd' | 'personaEdit', did: string) => (command: Command, cli: Invocation) =>
    command
      .argument(...nameArgument)
      .option('--agent <name>', 'the coding agent to run: claude, codex, gemini or opencode')
      .option('--acp <command>', 'any other program that speaks the Agent Client Protocol')
      .option('--run <command>', "the shell command to run in each assignment's worktree")
      .option(
        '--role <role>',
        'lead, researcher, architect, engineer, reviewer, tester or your own (default: worker)',
      )
      .option('--owns <subsystem=glob>', 'a subsystem that it owns; may be repeated', repeated)
      .option(
        '--prompt <text>',
        "added to its role's prompt, or put before a command's briefing; - reads stdin",
      )
      .option(
        '--allow <stations>',
        'who may summon it, with commas between (default: all who are members now; for a lead, none)',
        repeated,
      )
      .option('--model <name>', "an agent's model (default: the agent's own)")
      .option('--family <maker>', 'who made the model, if its name does not tell')
      .option(
        '--permissions <level>',
        'for an agent: read, edit, ask or all (default: read for leads, reviewers and researchers, else edit)',
      )
      .option(
        '--command <command>',
        'what an agent may run without asking, with any further arguments; may be repeated',
        repeated,
      )
      .option(
        '--mcp <name=command>',
        'an MCP server that an agent may use without asking; may be repeated',
        repeated,
      )
      .option(
        '--approvers <stations>',
        "other stations whose operators may answer an agent's requests",
        repeated,
      )
      .option(
        '--max-tokens <n>',
        `what an agent may use in one assignment (default: ${limits.assignmentTokens})`,
        count,
      )
      .option(
        '--patience <duration>',
        `silence after which an agent is stalled (default: ${formatDuration(limits.patienceMs)})`,
        duration,
      )
      .option('--install', "install the agent's adapter, if it is missing, without asking")
      .option('--slots <n>', 'assignments that it may run at once (default: 1)', count)
      .option(
        '--wrapper <command>',
        "a sandbox's command line, put before its set-up and its command or agent",
      )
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
        `how long it may work (default: ${formatDuration(limits.assignmentMs)})`,
        duration,
      )
      .option('--project <name-or-path>', 'offer it for this project only')
      .option('--all-projects', 'offer it for every project, as it is by default')
      .action(
        async (name, { timeout, prompt, permissions, patience, install, command: commands, ...options }) => {
          const crew = await cli.connect()
          const persona = await crew[operation]({
            ...options,
            name,
            commands,
            timeoutMs: timeout,
            patienceMs: patience,
            searchPath: process.env.PATH,
            prompt: await textOrStdin(cli, prompt),
            permissions: permissions as Input<'personaAdd'>['permissions'],
          })
          const address = `${persona.name}@${persona.station}`
          const changesAgent = [options.agent, options.acp, options.model, options.env, install].some(
            (given) => given !== undefined,
          )
          const readiness =
            changesAgent && persona.run === null ? await checkReadiness(cli, persona.name, install) : null
          await cli.show({ ...persona, readiness }, () => [
            [`${did} `, strong(address), ` (${persona.role}).`],
          ])
          await cli.liveOutput.print(accessLines(persona))
          const tryIt = nextStep('Try it', `summon ${address} ${persona.run === null ? "'TASK' " : ''}--wait`)
          if (readiness && readiness.state !== 'ready')
            await cli.liveOutput.print(readinessLines(persona.name, readiness))
          else if (!cli.json) await cli.out.print([tryIt])
        },
      )

function accessLines({ name, station, allow, asks }: PersonaInfo): Line[] {
  const others = asks
    ? 'A summons from any other station waits for your approval.'
    : 'Any other station is refused.'
  const trust =
    allow.length > 0
      ? caution(`By summoning ${name}, ${allow.join(', ')} may now run code on ${station} as your user.`)
      : `Only ${station} itself may run code here by summoning ${name}.`
  return [trust, others]
}
