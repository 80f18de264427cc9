import { limits } from '../../base/limits.ts'
import { inline, lines, paragraphs, quote, section, short } from '../../crew/kernel/quoting.ts'
import { namePaths } from '../../crew/workflow/gate-state.ts'
import type { PlanView, TaskView } from './describe.ts'

export const taskHeadline = ({ id, state, phase }: Pick<TaskView, 'id' | 'state' | 'phase'>): string =>
  `Task ${short(id)} is ${state}${phase === 'ship' || state === 'cancelled' ? '' : ` in ${phase}`}.${state === 'ready' ? ' Only a person can ship it.' : ''}`

export function taskAccount(task: TaskView): string {
  const { reason, gates, files, checks, verdicts, research, design, report } = task
  const reports = Object.entries({ research, design: design?.report, implementation: report }).flatMap(
    ([what, id]) => (id ? `${what} ${short(id)}` : []),
  )
  return lines(
    taskHeadline(task),
    reason && quote(reason),
    `Gates: ${gates.map(({ name, state }) => `${name} ${state}`).join(', ')}.`,
    reports.length > 0 && `Reports: ${reports.join(', ')}.`,
    files.length > 0 && `Files: ${namePaths(files)}.`,
    checks.length > 0 && `Checks: ${checks.map(({ name, state }) => `${name} ${state}`).join(', ')}.`,
    ...verdicts.map(
      ({ result, by, reason }) => `${result} from ${by}:\n${quote(reason.slice(0, limits.factLength))}`,
    ),
  )
}

export function planAccount({ id, title, state, branch, tokens, units }: PlanView): string {
  const done = units.filter((unit) => unit.state === 'done')
  const waves = [...new Set(units.map(({ wave }) => wave))].map((wave) => {
    const own = units.filter((unit) => unit.wave === wave)
    const count = own.filter((unit) => done.includes(unit)).length
    const entries = own.map((unit) =>
      lines(
        `- ${unit.name}: ${[unit.state, unit.persona && `by ${unit.persona}`, unit.report && `report ${short(unit.report)}`, unit.tries > 1 && `${unit.tries} tries`, unit.tokens > 0 && `${unit.tokens} tokens`].filter(Boolean).join(', ')}`,
        unit.changed.length > 0 && `  Files: ${namePaths(unit.changed)}`,
        unit.conflicts.length > 0 && `  Conflicts: ${namePaths(unit.conflicts)}`,
        unit.reason && `  ${quote(unit.reason)}`,
      ),
    )
    return section(
      `## Wave ${wave}: ${count} of ${own.length} done${count > 0 && count < own.length ? ' (partial)' : ''}`,
      lines(...entries),
    )
  })
  const left = units.filter((unit) => !done.includes(unit)).map(({ name }) => name)
  return paragraphs(
    `# Plan ${short(id)}${title && ` ${inline(title)}`}: ${state}`,
    `${done.length} of ${units.length} units are done, on ${tokens} tokens. ${branch ? `Their changes are on ${branch}.` : 'There is no branch.'}`,
    ...waves,
    section('## What remains', left.join(', ') || 'Nothing.'),
  )
}
