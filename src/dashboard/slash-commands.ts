import { CrewError } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import type { Client } from '../client/connect.ts'
import type { Overview } from '../client/live.ts'
import { hostOf } from '../output/model/assignment.ts'
import { caution, type Span, shortId } from '../output/model/lines.ts'
import { logFeed } from './feeds.ts'
import { crewPage, diffPage, inboxPage, knowledgePage, reportPage } from './pages.ts'
import { Pane } from './pane.ts'
import type { DashboardState } from './state.ts'
import { answerRequest, requestPage, taskDiffPage, taskPage } from './workflow-pages.ts'

interface CommandContext {
  crew: Client
  dashboard: DashboardState
  /** All that follows the command's name. */
  text: string
  /** The first word of `text`. `rest` is what follows that word. */
  first: string
  rest: string
}

interface SlashCommand {
  /** The command's arguments, as its usage shows them. Those in brackets may be left out. */
  takes: string
  summary: string
  /** The words that Tab offers for the first argument. */
  completions?(overview: Overview): string[]
  /** Resolves with a notice to show, or a page to open. */
  run(context: CommandContext): Promise<Span | Pane | undefined>
}

/** Gives each persona's bare name, and also its address if another station hosts that name too. */
const namesOf = (hosted: { name: string; station: string }[]) =>
  hosted.flatMap(({ name, station }) =>
    hosted.some((other) => other.name === name && other.station !== station)
      ? [name, `${name}@${station}`]
      : name,
  )
const personaNames = (overview: Overview) => namesOf(overview.personas)
const runningNames = ({ assignments }: Overview) =>
  namesOf(assignments.map(({ persona, station }) => ({ name: persona, station })))
const ids = (items: { id: string }[]) => items.map(({ id }) => shortId(id))
const requestIds = ({ approvals, station }: Overview) =>
  ids(approvals.filter((one) => one.station === station))

const localStation = ({ dashboard }: CommandContext) => dashboard.connection.overview?.station ?? ''
const withId = <Item extends { id: string }>(items: Item[] | undefined, typed: string) =>
  typed.length < limits.idPrefixLength
    ? undefined
    : items?.find(({ id }) => id.startsWith(typed.toLowerCase()))

/** The persona or assignment that a command names, or else the current tab's assignment. */
function target({ first, dashboard }: CommandContext): string {
  const name = first || dashboard.tabs.current?.assignment.id
  if (name) return name
  throw new CrewError('usage', 'Name a persona or an assignment, or do this on its tab.')
}

/**
 * Resolves the command's target to an assignment on the overview. It prefers this station's own open
 * assignments, then other open ones, then ended ones. A name that matches none is returned as it is.
 */
function assignmentId(context: CommandContext): string {
  const name = target(context).toLowerCase()
  const { ended = [], assignments = [] } = context.dashboard.connection.overview ?? {}
  const own = assignments.filter(({ from }) => from.endsWith(`@${localStation(context)}`))
  return (
    [...ended, ...assignments, ...own].findLast((one) => [one.persona, hostOf(one)].includes(name))?.id ??
    name
  )
}

async function send(crew: Client, to: string, text: string): Promise<Span> {
  const { notRunning } = await crew.message({ to, text })
  return notRunning
    ? caution(`Sent. Not running, and so not reading it until summoned: ${notRunning.join(', ')}.`)
    : `Sent to ${to}.`
}

export const slashCommands: Record<string, SlashCommand> = {
  summon: {
    takes: 'PERSONA [TASK]',
    summary: 'give a persona a task, with this working tree',
    completions: personaNames,
    async run({ crew, dashboard, first, rest }) {
      const { prompt } = dashboard
      const summoned = await crew.summon({ persona: first, task: rest })
      // The new tab opens only if the user has not moved or typed since, or their typing would go to it.
      if (dashboard.prompt === prompt && prompt.text === '') dashboard.attach(summoned)
      const { heldBack } = summoned
      const said = `Summoned ${hostOf(summoned)}.`
      return heldBack.length > 0
        ? caution(`${said} Held back, in case of secrets: ${heldBack.join(', ')}.`)
        : said
    },
  },
  msg: {
    takes: 'TO TEXT',
    summary: 'send a message',
    completions: (overview) => [
      ...personaNames(overview),
      ...overview.stations.map(({ name }) => `operator@${name}`),
    ],
    run: ({ crew, first, rest }) => send(crew, first, rest),
  },
  broadcast: {
    takes: 'TEXT',
    summary: 'send a message to all',
    run: ({ crew, text }) => send(crew, 'all', text),
  },
  inbox: { takes: '', summary: 'read your mail', run: ({ crew }) => inboxPage(crew) },
  release: {
    takes: '[NAME]',
    summary: 'end an assignment, after one closing turn',
    completions: runningNames,
    async run(context) {
      const released = await context.crew.release({ name: target(context) })
      return `${released.map((one) => `${hostOf(one)} is ${one.state} (${shortId(one.id)})`).join(', ')}.`
    },
  },
  reset: {
    takes: '[NAME]',
    summary: 'give an agent a fresh context',
    completions: runningNames,
    run: async (context) =>
      `Asked for a reset of ${hostOf(await context.crew.reset({ name: target(context) }))}.`,
  },
  resume: {
    takes: '[NAME]',
    summary: 'have a paused or stuck agent try again',
    completions: runningNames,
    run: async (context) =>
      `Resumed ${(await context.crew.resume({ name: target(context) })).map(hostOf).join(', ')}.`,
  },
  screen: {
    takes: 'NAME',
    summary: "open an assignment's output in a tab",
    completions: (overview) => [...runningNames(overview), ...overview.ended.map(({ persona }) => persona)],
    async run(context) {
      const id = assignmentId(context)
      const isPersona = context.dashboard.connection.overview?.personas.some(({ name }) => name === id)
      if (isPersona) throw new CrewError('not-running', `${id} has not run lately. Try /summon ${id}.`)
      context.dashboard.attach(await context.crew.wait({ id, timeoutMs: 1 }))
      return undefined
    },
  },
  approve: {
    takes: 'ID',
    summary: 'allow a request',
    completions: requestIds,
    run(context) {
      const { crew, dashboard, first } = context
      const request = withId(dashboard.connection.overview?.approvals, first)
      // A request to merge opens its page, so that the user sees the change before approving it.
      return request?.kind === 'ship'
        ? requestPage(crew, request, localStation(context))
        : answerRequest(crew, 'approve', first)
    },
  },
  deny: {
    takes: 'ID',
    summary: 'refuse a request',
    completions: requestIds,
    run: ({ crew, first }) => answerRequest(crew, 'deny', first),
  },
  report: {
    takes: '[ID]',
    summary: "read a report, or an assignment's",
    completions: ({ ended }) => ids(ended.filter(({ report }) => report)),
    run: (context) => reportPage(context.crew, assignmentId(context)),
  },
  diff: {
    takes: '[ID]',
    summary: 'read what an assignment, a task or a plan changed',
    completions: ({ ended, tasks, plans }) =>
      ids([...tasks, ...plans, ...ended.filter(({ changed }) => changed)]),
    run(context) {
      const id = assignmentId(context)
      const isTask = withId(context.dashboard.connection.overview?.tasks, id)
      return isTask ? taskDiffPage(context.crew, id, localStation(context)) : diffPage(context.crew, id)
    },
  },
  ship: {
    takes: 'ID',
    summary: "read a task's ship package, and merge it if you agree",
    completions: ({ tasks }) => ids(tasks),
    run: (context) => taskPage(context.crew, context.first, localStation(context)),
  },
  crew: { takes: '', summary: 'list every persona, with what it owns', run: ({ crew }) => crewPage(crew) },
  kb: {
    takes: '[QUERY | add TEXT]',
    summary: 'search what the crew knows, or add to it',
    run: ({ crew, first, rest, text }) =>
      first === 'add' && rest
        ? crew.memoryAdd({ persona: 'all', text: rest }).then(({ id }) => `Remembered as ${shortId(id)}.`)
        : knowledgePage(crew, text),
  },
  log: { takes: '', summary: "follow the crew's paper trail", run: async () => new Pane('Log', logFeed) },
  quit: { takes: '', summary: 'leave; agents go on', run: async ({ dashboard }) => void dashboard.quit() },
}

export const slashCommandUsage = (name: string): string =>
  `/${name} ${slashCommands[name]?.takes ?? ''}`.trim()

const split = (text: string): [word: string, rest: string] => {
  const [word = ''] = text.match(/^\S*/) ?? []
  return [word, text.slice(word.length).trim()]
}

/** Runs a line that starts with a slash. */
export async function runSlashCommand(
  dashboard: DashboardState,
  crew: Client,
  line: string,
): Promise<Span | undefined> {
  const [name, text] = split(line.slice(1))
  const command = Object.hasOwn(slashCommands, name) ? slashCommands[name] : undefined
  if (!command) throw new CrewError('usage', `There is no /${name}. Type / alone to see the commands.`)
  const [first, rest] = split(text)
  const required = command.takes.replace(/\[.*\]/, '').match(/\S+/g)?.length ?? 0
  if ([first, rest].filter(Boolean).length < required)
    throw new CrewError('usage', `Usage: ${slashCommandUsage(name)}`)
  const result = await command.run({ crew, dashboard, text, first, rest })
  if (!(result instanceof Pane)) return result
  dashboard.showPage(result)
  return undefined
}
