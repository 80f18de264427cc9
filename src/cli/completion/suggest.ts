import type { CommandUnknownOpts, Option } from '@commander-js/extra-typings'
import { pathOf } from '../command.ts'
import { type NameKind, namesOf } from './names.ts'

/** Where on a command line the cursor is. */
interface Position {
  command: CommandUnknownOpts
  /** How many of the command's arguments come before the cursor. */
  argument: number
  /** The option whose value is being typed, if any. */
  option: Option | undefined
  home: string | undefined
}

const optionsOf = (command: CommandUnknownOpts): Option[] => [
  ...command.options,
  ...(command.parent ? optionsOf(command.parent).filter(({ long }) => long !== '--version') : []),
]

/** Splits a line roughly as a shell would. The last word is the one being typed, and may be empty. */
function wordsOf(line: string): string[] {
  const words = `${line}\0`.match(/(?:'[^']*'?|"(?:\\.|[^"])*"?|\\.|[^\s'"])+/gs) ?? []
  return words.map((word) => word.replace(/\\(.)|['"\0]/gs, '$1'))
}

function positionAfter(program: CommandUnknownOpts, words: string[], home: string | undefined): Position {
  const at: Position = { command: program, argument: 0, option: undefined, home }
  for (const word of words) {
    const inner = at.argument === 0 && at.command.commands.find((command) => command.name() === word)
    if (at.option) {
      if (at.option.long === '--home') at.home = word
      at.option = undefined
    } else if (word.startsWith('--home=')) at.home = word.slice('--home='.length)
    else if (/^-./.test(word))
      at.option = optionsOf(at.command).find(({ long, required }) => required && long === word)
    else if (inner) at.command = inner
    else if (word !== 'help' || at.command !== program) at.argument++
  }
  return at
}

function kindOfName({ command, argument, option }: Position): NameKind | undefined {
  if (option) {
    if (option.long === '--role') return 'role'
    return option.flags.endsWith('<stations>') ? 'station' : undefined
  }
  const name = command.registeredArguments[argument]?.name() ?? ''
  const path = pathOf(command)
  if (name === 'to') return 'recipient'
  if (name !== 'persona' && name !== 'name') return undefined
  if (path.startsWith('crewmesh station ')) return 'station'
  if (path.startsWith('crewmesh persona ')) return path.endsWith(' add') ? undefined : 'hosted'
  return name === 'persona' || command.parent?.parent === null ? 'persona' : undefined
}

async function candidatesAt(at: Position, typed: string): Promise<string[]> {
  if (!at.option && typed.startsWith('-'))
    return [...optionsOf(at.command).flatMap(({ long }) => long ?? []), '--help']
  const isAtCommand = !at.option && at.argument === 0
  const commands = isAtCommand ? at.command.commands.map((command) => command.name()) : []
  const kind = kindOfName(at)
  if (!kind) return commands
  // In a comma-separated list, only the name after the last comma is completed.
  const listed = typed.slice(0, typed.lastIndexOf(',') + 1)
  const names = (await namesOf(kind, at.home)).filter(
    (name) => typed.includes('@') || !name.includes('@') || name.startsWith('operator@'),
  )
  return [...commands, ...names.map((name) => listed + name)]
}

/** What the last word of a command line could become. */
export async function suggest(
  program: CommandUnknownOpts,
  line: string,
  home: string | undefined,
): Promise<string[]> {
  const words = wordsOf(line).slice(1)
  const typed = words.pop()?.toLowerCase() ?? ''
  const candidates = await candidatesAt(positionAfter(program, words, home), typed)
  return [...new Set(candidates)].filter((word) => word.startsWith(typed)).sort()
}
