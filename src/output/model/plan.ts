import type { Output } from '../../client/types.ts'
import { caution, nextStep, quoted, shortId, state, strong } from './lines.ts'
import { type Block, excerpt, tableOf } from './table.ts'

export function outlineBlocks({ title, waves, warnings }: Output<'planCheck'>): Block[] {
  const rows = waves.flatMap((units, index) => units.map((unit) => ({ ...unit, wave: `${index + 1}` })))
  const table = tableOf(rows, {
    wave: ({ wave }) => wave,
    unit: ({ name }) => name,
    after: ({ dependencies }) => dependencies.join(', '),
    by: ({ candidates }) => candidates.join(' or '),
    files: ({ files }) => files.join(', '),
    task: ({ task }) => excerpt(task),
  })
  return [...quoted(title), table, ...warnings.map(caution)]
}

export function planBlocks(plan: Output<'planShow'>): Block[] {
  const { units, branch, report, synthesis } = plan
  const id = shortId(plan.id)
  const table = tableOf(units, {
    wave: ({ wave }) => `${wave}`,
    unit: ({ name }) => name,
    state: (unit) => state(unit.state),
    by: ({ persona }) => persona,
    report: ({ report }) => report && shortId(report),
    tokens: ({ tokens }) => (tokens ? `${tokens}` : null),
    changed: ({ changed }) => excerpt(changed.join(', ')),
  })
  const stuck = units.filter((unit) => unit.state === 'failed' || unit.state === 'waiting')
  const advice = [
    plan.state === 'awaiting-approval' && nextStep('Start it', `plan run ${id}`),
    plan.state === 'running' && nextStep('Wait for it', `plan show ${id} --wait`),
    plan.state === 'waiting' && nextStep('See what it waits for', 'approvals'),
    branch && nextStep(`The merged work is on ${branch}. To have it in your working tree`, `apply ${id}`),
    plan.branchProblem && caution(plan.branchProblem),
    report && nextStep('The closing report', `report read ${shortId(report)}`),
    synthesis && nextStep("The lead's synthesis", `report read ${shortId(synthesis)}`),
  ]
  return [
    [strong(`Plan ${id}`), '  ', state(plan.state)],
    ...quoted(plan.title),
    table,
    ...stuck.flatMap((unit) => [
      [strong(unit.name), ':'],
      ...quoted(unit.reason ?? ''),
      ...(unit.state === 'failed' ? [nextStep('  Try it again', `plan retry ${id} ${unit.name}`)] : []),
    ]),
    ...quoted(plan.reason ?? ''),
    ...advice.flatMap((line) => (line ? [line] : [])),
  ]
}
