import type { Output } from '../../client/types.ts'
import { caution, faint, type Line, nextStep, quoted, shortId, state, strong } from './lines.ts'
import { formatTime } from './measures.ts'

// Each record is shown as one heading line, followed by its author's words as a quotation.

export function mailLines({
  id,
  from,
  to,
  text,
  time,
  urgent,
  reply,
  report,
}: Output<'inbox'>[number]): Line[] {
  const about = `${report ? 'report' : 'message'} ${shortId(id)}${reply ? `, answering ${shortId(reply)}` : ''}`
  return [
    [
      faint(`${formatTime(time)}  `),
      strong(from),
      ` → ${to}  `,
      urgent ? caution('urgent  ') : '',
      faint(about),
    ],
    ...quoted(text),
    ...(report ? [nextStep('  Read it', `report read ${shortId(report)}`)] : []),
  ]
}

export const eventLines = ({
  id,
  time,
  kind,
  from,
  to,
  summary,
  text,
  redacted,
  excluded,
}: Output<'followHistory'>): Line[] => [
  [
    faint(`${formatTime(time)}  `),
    strong(from),
    `  ${summary || `${kind} ${shortId(id)}`}`,
    to ? ` → ${to}` : '',
    caution(`${redacted ? '  redacted' : ''}${excluded ? '  excluded: its station had been removed' : ''}`),
  ],
  ...quoted(text),
]

export const verdictLines = (verdict: Output<'verdict'>): Line[] => [
  [
    faint(`${formatTime(verdict.time)}  `),
    state(verdict.result),
    ' from ',
    strong(verdict.by),
    ` on ${verdict.subjectKind} ${shortId(verdict.subject)}${verdict.project ? ` of ${verdict.project}` : ''}  `,
    faint(`verdict ${shortId(verdict.id)}`),
  ],
  ...findingLines(verdict),
]

export const findingLines = ({
  reason,
  observations,
}: Pick<Output<'verdict'>, 'reason' | 'observations'>): Line[] => [
  ...quoted(reason),
  ...(observations ? [faint('  Observations, which do not block:'), ...quoted(observations)] : []),
]

export function memoryLines({ id, text, type, priority, pinned, project, by }: Output<'memoryEdit'>): Line[] {
  const traits = [type, `priority ${priority}`, pinned && 'pinned', project && `for ${project}`].filter(
    Boolean,
  )
  return [[strong(shortId(id)), `  ${traits.join(', ')}  `, faint(`by ${by}`)], ...quoted(text)]
}
