import type { Output } from '../../client/types.ts'
import { faint, type Line, nextStep, quoted, shortId, state, strong } from './lines.ts'

export type AssignmentInfo = Output<'wait'>

export const hostOf = ({ persona, station }: AssignmentInfo) => `${persona}@${station}`

/** Formats tokens and cost. Returns null for a command, and for an agent that reports neither. */
export function formatUsage({ tokens, costUsd }: Pick<AssignmentInfo, 'tokens' | 'costUsd'>): string | null {
  const count = tokens && (tokens < 10_000 ? `${tokens} tokens` : `${Math.round(tokens / 1000)}k tokens`)
  return [count, costUsd && `$${costUsd.toFixed(2)}`].filter(Boolean).join(', ') || null
}

export const progressLine = (assignment: AssignmentInfo): Line => [
  faint(`${hostOf(assignment)} is `),
  state(assignment.state),
  faint(assignment.reason ? `. ${assignment.reason}` : '.'),
]

/** Says how an assignment ended, or its state if it has not, and what to do next. */
export function outcomeLines(assignment: AssignmentInfo): Line[] {
  const { verdict, tree, branch, changed, ended } = assignment
  const id = shortId(assignment.id)
  const host = strong(hostOf(assignment))
  const lines: Line[] = [
    verdict
      ? [
          state(verdict),
          ' from ',
          host,
          tree ? ` on tree ${shortId(tree)}` : '',
          faint(` (assignment ${id})`),
        ]
      : [host, ended ? ': ' : ' is still ', state(assignment.state), faint(` (assignment ${id})`)],
    ...quoted(assignment.reason ?? ''),
  ]
  const usage = formatUsage(assignment)
  if (usage) lines.push(faint(`It used ${usage}.`))
  if (!ended) return [...lines, nextStep('Keep waiting', `wait ${id}`)]
  if (branch) lines.push(['Its changes are on the branch ', strong(branch), '.'])
  if (changed) lines.push(nextStep('See them', `diff ${id}`), nextStep('Take them', `apply ${id}`))
  const wentWell = assignment.state === 'done' && verdict !== 'REJECT'
  if (!wentWell && !verdict && assignment.runtime === 'agent' && assignment.state !== 'refused')
    lines.push(nextStep('Take it up again', `summon --continue ${id} 'TEXT' --wait`))
  else if (!wentWell)
    lines.push(nextStep(verdict ? 'After a fix' : 'Try again', `summon ${hostOf(assignment)} --wait`))
  else if (verdict && tree && !changed)
    lines.push(nextStep('Check that it holds for your working tree', 'verdict check'))
  return lines
}
