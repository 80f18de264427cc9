import type { Command } from './command.ts'
import { count } from './values.ts'

// Options that several commands share, each as the arguments of `.option()`.

export const projectOption = [
  '--project <name-or-path>',
  'the project, if not the repository that you stand in',
] as const

export const keyOption = [
  '--key <key>',
  'makes a retry safe: a second write with this key returns the first',
] as const

export const limitOption = ['--limit <n>', 'show at most this many', count] as const

/** Adds the options of a listing that, inside a repository, covers only that project by default. */
export const withListingOptions = <Arguments extends unknown[]>(command: Command<Arguments>) =>
  command
    .option(...limitOption)
    .option(...projectOption)
    .option('--all-projects', 'cover every project, even inside a repository')
