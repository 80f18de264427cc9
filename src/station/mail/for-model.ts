import { trusts } from '../../crew/assignments/access.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { operator, stationItself } from '../../crew/kernel/names.ts'
import { lines, quote, short } from '../../crew/kernel/quoting.ts'
import { renderPostContext } from '../../crew/threads/prompt.ts'
import type { Entry } from '../../log/entry.ts'
import { renderResult } from '../assignments/for-model.ts'
import type { Core } from '../kernel/core.ts'
import { reportExcerpt } from '../reports/excerpts.ts'

export async function renderMail(core: Core, entry: Entry, isRepeated = false): Promise<string> {
  const { crew } = core
  const message = kinds.message.of(entry)
  const again = isRepeated && 'repeated: you may have acted on it already'
  if (entry.actor === stationItself && entry.station === crew.self) {
    const about = message?.about && crew.assignments.get(message.about)
    return lines(
      `Notice from your station${again ? ` (${again})` : ''}:`,
      about ? await renderResult(core, about) : entry.text,
    )
  }
  const thread = crew.channels.threadOf(entry)
  const readers = (message?.to ?? []).flatMap(
    (to) => (to.station === crew.self && to.assignment && crew.assignments.get(to.assignment)) || [],
  )
  const isTrusted = (station: string) => readers.every((reader) => trusts(crew, reader, station))
  const labels = [
    entry.actor === operator ? 'a person' : 'a peer',
    message?.urgent && 'urgent',
    message?.reply && `answering ${short(message.reply)}`,
    again,
  ]
  return lines(
    thread && (await renderPostContext(crew, thread, isTrusted, entry)),
    `${message ? 'Message' : 'Report'} ${short(entry.id)} from ${crew.roster.authorOf(entry)} (${labels.filter(Boolean).join(', ')}):`,
    quote(entry.text),
    !message && (await reportExcerpt(core, entry.id, 0)),
    thread && `To answer, message #${thread.channel} with reply ${short(entry.id)}.`,
  )
}
