import type { Command } from '@commander-js/extra-typings'
import type { CommanderError } from 'commander'
import { usageError } from './failure.ts'
import type { Invocation } from './invocation.ts'

export type { Command }

export type CommandDefinition = {
  /** One line, for the list of commands. */
  summary: string
  /** What the command's own help says after the summary. */
  details?: string
} & (
  | {
      /** Command lines for the help, each without the leading `crewmesh`. */
      examples: [string, ...string[]]
      /** Declares the arguments, the options and the action. */
      define(command: Command, cli: Invocation): unknown
      commands?: Commands
    }
  | { commands: Commands }
)

export type Commands = Record<string, CommandDefinition>

/** A group shows the first example of each of its commands. */
export function examplesOf(definition: CommandDefinition): string[] {
  return [
    ...('examples' in definition ? definition.examples.map((example) => `crewmesh ${example}`) : []),
    ...Object.values(definition.commands ?? {}).flatMap((inner) => examplesOf(inner).slice(0, 1)),
  ]
}

export const listExamples = (examples: string[]) => `\nExamples:\n  ${examples.join('\n  ')}`

export function addCommand(
  parent: Command,
  name: string,
  definition: CommandDefinition,
  cli: Invocation,
): void {
  const { summary, details } = definition
  const command = parent
    .command(name)
    .summary(summary)
    .description(details ? `${summary}.\n\n${details}` : `${summary}.`)
    .addHelpText('after', () => listExamples(examplesOf(definition)))
  throwOnMisuse(command)
  if ('define' in definition) definition.define(command, cli)
  for (const [word, inner] of Object.entries(definition.commands ?? {})) addCommand(command, word, inner, cli)
}

/** Turns commander's complaints into errors like any other, each naming the help to read. */
export function throwOnMisuse(command: Command): void {
  command.exitOverride((error) => {
    throw error.exitCode === 0
      ? error
      : usageError(`${misuseMessage(error)} See \`${pathOf(command)} --help\`.`)
  })
}

export const pathOf = (command: { name(): string; parent: Command['parent'] }): string =>
  command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name()

function misuseMessage({ code, message }: CommanderError): string {
  if (code === 'commander.help') return 'Name one of its commands.'
  const sentence = message
    .replace(/^error: (.)/, (_, initial) => initial.toUpperCase())
    .replace(/\n\((Did you mean .*)\)$/, '. $1')
    .replace(/(?<![.?])$/, '.')
  const isText = code === 'commander.unknownOption' && /^error: unknown option '[^'=]*\s/.test(message)
  return isText ? `${sentence} Put -- before text that starts with a dash.` : sentence
}
