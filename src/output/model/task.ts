import { limits } from '../../base/limits.ts'
import type { Output } from '../../client/types.ts'
import { caution, counted, faint, type Line, nextStep, quoted, shortId, state, strong } from './lines.ts'
import { findingLines } from './records.ts'

type Task = Output<'taskAdvance'>

const named = (label: string, items: { name: string; state: string }[]): Line[] =>
  items.length > 0
    ? [
        [
          faint(label.padEnd(8)),
          ...items.flatMap((item, index) => [`${index > 0 ? ', ' : ''}${item.name} `, state(item.state)]),
        ],
      ]
    : []

function nextFor({ id, state, gate, isAsking }: Task): Line[] {
  const task = shortId(id)
  if (state === 'ready') return [nextStep('Look it over and merge it', `task ship ${task}`)]
  if (state === 'working') return [nextStep('Wait for it', `task show ${task} --wait`)]
  if (state === 'held' || state === 'blocked') return [nextStep('To go on', `task advance ${task}`)]
  if (state !== 'waiting') return []
  if (isAsking) return [nextStep('Approve it', `task advance ${task}`)]
  if (gate === 'triage') return [nextStep('Class it', `task advance ${task} --class standard`)]
  return [
    nextStep('Read it', `diff ${task}`),
    nextStep('Pass it', `verdict pass REASON --subject ${task}`),
    nextStep('Or waive that', `task waive ${task} review REASON`),
  ]
}

const taskHeading = (task: Task): Line => [
  strong(`Task ${shortId(task.id)}`),
  '  ',
  state(task.state),
  `  ${[task.phase, task.class, task.round > 1 && `round ${task.round} of ${task.rounds}`].filter(Boolean).join(', ')}`,
]

export const taskStatusLines = (task: Task): Line[] => [
  taskHeading(task),
  ...quoted(task.reason ?? ''),
  ...nextFor(task),
]

/** A task's ship package: the evidence that a person needs to decide whether to merge it. */
export function shipPackageLines(task: Task): Line[] {
  const { files, branch, target, tokens, costUsd } = task
  const flagOf = (path: string) =>
    caution(
      task.definesChecks.includes(path)
        ? '  defines a check'
        : task.outsideDesign.includes(path)
          ? '  outside the design'
          : '',
    )
  const isFlagged = (path: string) => task.definesChecks.includes(path) || task.outsideDesign.includes(path)
  const shown = files.filter((path, index) => index < limits.briefedFiles || isFlagged(path))
  const reports = Object.entries({
    research: task.research,
    design: task.design?.report,
    change: task.report,
  }).flatMap(([what, id]) => (id ? `${what} ${shortId(id)}` : []))
  const row = (label: string, text: string): Line[] => (text ? [[faint(label.padEnd(8)), text]] : [])
  return [
    taskHeading(task),
    ...quoted(task.text),
    ...named('Gates', task.gates),
    ...named('Checks', task.checks),
    ...row('By', task.authors.join(', ')),
    ...row('Reports', reports.join(', ')),
    ...row('Tokens', tokens > 0 ? `${tokens}${costUsd > 0 ? ` ($${costUsd.toFixed(2)})` : ''}` : ''),
    ...row(
      'Change',
      files.length > 0
        ? `${counted(files.length, 'file')} for ${target}${branch ? `, on ${branch}` : `. ${task.branchProblem}`}`
        : '',
    ),
    ...shown.map((path) => [`  ${path}`, flagOf(path)]),
    ...(shown.length < files.length ? [faint(`  and ${files.length - shown.length} more`)] : []),
    ...task.verdicts.flatMap((verdict) => [
      [state(verdict.result), ' from ', strong(verdict.by), verdict.family ? ` (${verdict.family})` : ''],
      ...findingLines(verdict),
    ]),
    ...task.waivers.flatMap(({ gate, by, reason }) => [
      [caution(`Waived ${gate}`), ' by ', strong(by)],
      ...quoted(reason),
    ]),
  ]
}
