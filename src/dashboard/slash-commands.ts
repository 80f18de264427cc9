import { CrewError } from '../base/errors.ts'
import { limits } from '../base/limits.ts'
import type { Client } from '../client/connect.ts'
import type { Overview } from '../client/live.ts'
import { hostOf } from '../output/model/assignment.ts'
import { caution, type Span, shortId } from '../output/model/lines.ts'
import { logFeed } from './feeds.ts'
import { crewPage, diffPage, inboxPage, knowledgePage, reportPage } from './pages.ts'
import { Pane } from './pane.ts'
import type { Seat } from './state.ts'
import { answer, requestPage, taskDiffPage, taskPage } from './workflow-pages.ts'

interface Given {
  crew: Client
  seat: Seat
  /** All that follows the command's name. */
  text: string
  /** The first word of that, and what follows it. */
  first: string
  rest: string
}

interface SlashCommand {
  /** Its arguments. Those in brackets may be left out. */
  takes: string
  summary: string
  /** What its first argument may be. */
  completions?(overview: Overview): string[]
  /** Resolves with something to say or to read. */
  run(given: Given): Promise<Span | Pane | undefined>
}

/** The bare name, and full addresses too where there are several. */
const namesOf = (hosted: { name: string; station: string }[]) =>
  hosted.flatMap(({ name, station }) =>
    hosted.some((other) => other.name === name && other.station !== station)
      ? [name, `${name}@${station}`]
      : name,
  )
const personas = (overview: Overview) => namesOf(overview.personas)
const atWork = ({ assignments }: Overview) =>
  namesOf(assignments.map(({ persona, station }) => ({ name: persona, station })))
const ids = (items: { id: string }[]) => items.map(({ id }) => shortId(id))
const requests = ({ approvals, station }: Overview) => ids(approvals.filter((one) => one.station === station))

const hereOf = ({ seat }: Given) => seat.link.overview?.station ?? ''
const withId = <Item extends { id: string }>(items: Item[] | undefined, typed: string) =>
  typed.length < limits.idPrefixLength
    ? undefined
    : items?.find(({ id }) => id.startsWith(typed.toLowerCase()))

/** Whom a command names, or else the agent whose tab is open. */
function target({ first, seat }: Given): string {
  const name = first || seat.tabs.current?.assignment.id
  if (name) return name
  throw new CrewError('usage', 'Name a persona or an assignment, or do this on its tab.')
}

/** The id of the assignment that a name means among those on the overview, open ones first, and of those one's own. */
function assignmentId(given: Given): string {
  const name = target(given).toLowerCase()
  const { ended = [], assignments = [] } = given.seat.link.overview ?? {}
  const own = assignments.filter(({ from }) => from.endsWith(`@${hereOf(given)}`))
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

export const commands: Record<string, SlashCommand> = {
  summon: {
    takes: 'PERSONA [TASK]',
    summary: 'give a persona a task, with this working tree',
    completions: personas,
    async run({ crew, seat, first, rest }) {
      const { prompt } = seat
      const summoned = await crew.summon({ persona: first, task: rest })
      // Not if the person has moved on meanwhile, or their typing would go to it.
      if (seat.prompt === prompt && prompt.text === '') seat.attach(summoned)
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
      ...personas(overview),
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
    completions: atWork,
    async run(given) {
      const released = await given.crew.release({ name: target(given) })
      return `${released.map((one) => `${hostOf(one)} is ${one.state} (${shortId(one.id)})`).join(', ')}.`
    },
  },
  reset: {
    takes: '[NAME]',
    summary: 'give an agent a fresh context',
    completions: atWork,
    run: async (given) => `Asked for a reset of ${hostOf(await given.crew.reset({ name: target(given) }))}.`,
  },
  resume: {
    takes: '[NAME]',
    summary: 'have a paused or stuck agent try again',
    completions: atWork,
    run: async (given) =>
      `Resumed ${(await given.crew.resume({ name: target(given) })).map(hostOf).join(', ')}.`,
  },
  screen: {
    takes: 'NAME',
    summary: "open an assignment's output in a tab",
    completions: (overview) => [...atWork(overview), ...overview.ended.map(({ persona }) => persona)],
    async run(given) {
      const id = assignmentId(given)
      const isPersona = given.seat.link.overview?.personas.some(({ name }) => name === id)
      if (isPersona) throw new CrewError('not-running', `${id} has not run lately. Try /summon ${id}.`)
      given.seat.attach(await given.crew.wait({ id, timeoutMs: 1 }))
      return undefined
    },
  },
  approve: {
    takes: 'ID',
    summary: 'allow a request',
    completions: requests,
    run(given) {
      const { crew, seat, first } = given
      const request = withId(seat.link.overview?.approvals, first)
      // A merge is shown first.
      return request?.kind === 'ship'
        ? requestPage(crew, request, hereOf(given))
        : answer(crew, 'approve', first)
    },
  },
  deny: {
    takes: 'ID',
    summary: 'refuse a request',
    completions: requests,
    run: ({ crew, first }) => answer(crew, 'deny', first),
  },
  report: {
    takes: '[ID]',
    summary: "read a report, or an assignment's",
    completions: ({ ended }) => ids(ended.filter(({ report }) => report)),
    run: (given) => reportPage(given.crew, assignmentId(given)),
  },
  diff: {
    takes: '[ID]',
    summary: 'read what an assignment, a task or a plan changed',
    completions: ({ ended, tasks, plans }) =>
      ids([...tasks, ...plans, ...ended.filter(({ changed }) => changed)]),
    run(given) {
      const id = assignmentId(given)
      const isTask = withId(given.seat.link.overview?.tasks, id)
      return isTask ? taskDiffPage(given.crew, id, hereOf(given)) : diffPage(given.crew, id)
    },
  },
  ship: {
    takes: 'ID',
    summary: "read a task's ship package, and merge it if you agree",
    completions: ({ tasks }) => ids(tasks),
    run: (given) => taskPage(given.crew, given.first, hereOf(given)),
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
  quit: { takes: '', summary: 'leave; agents go on', run: async ({ seat }) => void seat.quit() },
}

export const usageOf = (name: string): string => `/${name} ${commands[name]?.takes ?? ''}`.trim()

const split = (text: string): [word: string, rest: string] => {
  const [word = ''] = text.match(/^\S*/) ?? []
  return [word, text.slice(word.length).trim()]
}

/** Runs a line that starts with a slash. */
export async function runCommand(seat: Seat, crew: Client, line: string): Promise<Span | undefined> {
  const [name, text] = split(line.slice(1))
  const command = Object.hasOwn(commands, name) ? commands[name] : undefined
  if (!command) throw new CrewError('usage', `There is no /${name}. Type / alone to see the commands.`)
  const [first, rest] = split(text)
  const required = command.takes.replace(/\[.*\]/, '').match(/\S+/g)?.length ?? 0
  if ([first, rest].filter(Boolean).length < required) throw new CrewError('usage', `Usage: ${usageOf(name)}`)
  const result = await command.run({ crew, seat, text, first, rest })
  if (!(result instanceof Pane)) return result
  seat.show(result)
  return undefined
}
