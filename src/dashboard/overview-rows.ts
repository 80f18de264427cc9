import type { Client } from '../client/connect.ts'
import type { Overview } from '../client/live.ts'
import { type AssignmentInfo, formatUsage, hostOf } from '../output/model/assignment.ts'
import {
  bad,
  caution,
  counted,
  faint,
  good,
  type Span,
  shortId,
  state,
  strong,
} from '../output/model/lines.ts'
import { inboxPage, noticePage } from './pages.ts'
import type { Pane } from './pane.ts'
import { inColumns } from './rows.ts'
import { planPage, requestPage, taskPage } from './workflow-pages.ts'

/** What Enter does on a row. `key` identifies the row, so that it stays chosen while other rows change. */
export type Choice = { key: string } & (
  | { attach: AssignmentInfo }
  | { type: string }
  | { read(crew: Client): Pane | Promise<Pane> }
)

export interface OverviewRow {
  spans: Span[]
  choice?: Choice
  isHeading?: true
}

type Item = [choice: Choice, ...cells: Span[]]

const stuckStates = ['stalled', 'needs-login', 'out-of-quota', 'crashed', 'interrupted']
const widestCell = 24

const firstLine = (text: string | null) => text?.trim().split('\n', 1)[0] ?? ''
const heading = (...spans: Span[]): OverviewRow => ({ spans, isHeading: true })

function section(title: Span, items: Item[]): OverviewRow[] {
  const rows = inColumns(
    items.map(([, ...cells]) => cells),
    widestCell,
  )
  return items.length > 0
    ? [heading(title), ...items.map(([choice], at) => ({ choice, spans: rows[at] ?? [] }))]
    : []
}

function attentionItems({
  problem,
  approvals,
  assignments,
  tasks,
  plans,
  stations,
  unread,
  station: here,
}: Overview): Item[] {
  const trouble = (who: string, word: string, why: string): Item => [
    { key: `station ${who}`, read: () => noticePage(`Station ${who}`, why) },
    bad(word),
    who,
    firstLine(why),
  ]
  const where = (station: string) => (station === here ? '' : `(on ${station}) `)
  const isRequest = (task: Overview['tasks'][number]) => task.isAsking && task.station === here
  return [
    ...(problem ? [trouble(here, 'problem', problem)] : []),
    ...approvals.map((request): Item => {
      const { id, kind, from, summary, station } = request
      const read = (crew: Client) => requestPage(crew, request, here)
      return [
        { key: `request ${id}`, read },
        caution(kind),
        from,
        `${shortId(id)}  ${where(station)}${firstLine(summary)}`,
      ]
    }),
    ...tasks
      .filter((task) => task.state === 'blocked' || (task.state === 'waiting' && !isRequest(task)))
      .map(
        ({ id, state: word, reason, station }): Item => [
          { key: `gate ${id}`, read: (crew) => taskPage(crew, id, here) },
          state(word),
          `task ${shortId(id)}`,
          where(station) + firstLine(reason),
        ],
      ),
    ...plans.flatMap(({ id, units }) =>
      units
        .filter((unit) => unit.state === 'failed')
        .map(
          ({ name, reason }): Item => [
            { key: `unit ${id} ${name}`, read: (crew) => planPage(crew, id) },
            state('failed'),
            `unit ${name}`,
            firstLine(reason),
          ],
        ),
    ),
    ...assignments
      .filter((one) => stuckStates.includes(one.state))
      .map(
        (one): Item => [
          { key: `stuck ${one.id}`, attach: one },
          state(one.state),
          hostOf(one),
          firstLine(one.reason),
        ],
      ),
    ...stations
      .filter(({ online, problem }) => !online || problem)
      .map(({ name, online, problem }) =>
        trouble(name, online ? 'problem' : 'unreachable', problem ?? 'Work for it waits until it is back.'),
      ),
    ...(unread > 0
      ? [[{ key: 'mail', read: inboxPage }, caution('mail'), 'for you', `${unread} unread`] satisfies Item]
      : []),
  ]
}

const stationsRow = ({ stations, station: here }: Overview): OverviewRow => ({
  spans: stations
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .flatMap(({ name, online, route }) => [
      online ? good('● ') : bad('○ '),
      name,
      faint(name === here ? ' (here)' : !online ? ' (offline)' : route === 'relayed' ? ' (relayed)' : ''),
      '   ',
    ]),
})

/** A row for each open assignment, then one for each persona that has none. */
function personaItems({ personas, assignments }: Overview): Item[] {
  const roleOf = ({ persona, station }: AssignmentInfo) =>
    personas.find((one) => one.name === persona && one.station === station)?.role ?? ''
  return [
    ...assignments.map(
      (one): Item => [
        { key: one.id, attach: one },
        strong(hostOf(one)),
        roleOf(one),
        state(one.state),
        faint(formatUsage(one) ?? ''),
        firstLine(one.task),
      ],
    ),
    ...personas
      .filter(({ load }) => load === 0)
      .map(({ name, station, role, state }): Item => {
        const address = `${name}@${station}`
        return [
          { key: address, type: `/summon ${address} ` },
          address,
          role,
          faint(state === 'idle' ? 'free' : state),
          '',
          '',
        ]
      }),
  ]
}

const taskItems = ({ tasks, station }: Overview) =>
  tasks.map(
    ({ id, phase, state: word, text }): Item => [
      { key: id, read: (crew) => taskPage(crew, id, station) },
      faint(shortId(id)),
      phase,
      state(word),
      firstLine(text),
    ],
  )

const planRows = ({ plans }: Overview): OverviewRow[] =>
  plans.flatMap(({ id, state: word, title, goal, units }) => [
    {
      choice: { key: id, read: (crew: Client) => planPage(crew, id) },
      spans: [faint(`${shortId(id)}  `), state(word), `  ${firstLine(title || goal)}`],
    },
    ...[...new Set(units.map(({ wave }) => wave))].map((wave) => ({
      spans: [
        faint(`  wave ${wave}  `),
        ...units
          .filter((unit) => unit.wave === wave)
          .flatMap((unit, at) => [`${at > 0 ? ', ' : ''}${unit.name} `, state(unit.state)]),
      ],
    })),
  ])

const endedItems = ({ ended }: Overview) =>
  ended
    .toReversed()
    .map(
      (one): Item => [
        { key: one.id, attach: one },
        faint(shortId(one.id)),
        hostOf(one),
        state(one.verdict ?? one.state),
        firstLine(one.task),
      ],
    )

/** The overview from top to bottom, with what needs a person first. */
export function overviewRows(overview: Overview): OverviewRow[] {
  const waiting = attentionItems(overview)
  const spent = formatUsage(overview.usage)
  const since = faint(`  ${spent} in the last ${counted(overview.usage.assignments, 'assignment')}`)
  const [, ...personas] = section('', personaItems(overview))
  const nobody = { spans: [faint('None yet. Define one with `crewmesh persona add`.')] }
  return [
    ...(waiting.length > 0 ? section(caution('NEEDS YOU'), waiting) : [heading(good('Nothing needs you.'))]),
    heading(strong('STATIONS')),
    stationsRow(overview),
    heading(strong('PERSONAS'), spent ? since : ''),
    ...(personas.length > 0 ? personas : [nobody]),
    ...section(strong('TASKS'), taskItems(overview)),
    ...(overview.plans.length > 0 ? [heading(strong('PLANS')), ...planRows(overview)] : []),
    ...section(strong('ENDED'), endedItems(overview)),
  ]
}

/**
 * Returns the choices and the index of the selected one. The index is 0 until the user selects a row, and -1
 * once the selected row has gone.
 */
export function choicesIn(rows: OverviewRow[], selected: string | undefined) {
  const choices = rows.flatMap(({ choice }) => choice ?? [])
  const at = selected === undefined ? 0 : choices.findIndex(({ key }) => key === selected)
  return { choices, at }
}
