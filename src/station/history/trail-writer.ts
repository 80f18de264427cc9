import { constants, existsSync } from 'node:fs'
import { readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { sha256 } from '../../base/bytes.ts'
import { codeOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { eventOf, isEvent } from '../../crew/history/events.ts'
import { boardName, historyLine } from '../../crew/history/trail-format.ts'
import { kinds, timeOf } from '../../crew/kernel/kinds.ts'
import { mailBoard } from '../../crew/kernel/names.ts'
import { short } from '../../crew/kernel/quoting.ts'
import { describeRecipients } from '../../crew/mail/recipients.ts'
import type { Checkout } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'
import type { WithKeepTime } from '../kernel/settings.ts'
import { makeTrailFolder, withPlainFile } from './folder.ts'

/**
 * The first line of a report that a station saved on the board. It keeps the file from being sent as new
 * mail.
 */
const markOf = (file: string, id: string) => `<!-- crewmesh saved report ${id} as ${file} -->\n`

/** The report id in a file's mark. Undefined if there is no mark, or the mark is for another file name. */
export async function markedReport(board: string, name: string): Promise<string | undefined> {
  const start = await withPlainFile(join(board, name), constants.O_RDONLY, async (file) =>
    String((await file.read(Buffer.alloc(512), 0, 512, 0)).buffer),
  ).catch(() => '')
  const id = /[0-9a-f]{40}/.exec(start)?.[0]
  return id && start.startsWith(markOf(name, id)) ? id : undefined
}

async function removeRedacted({ crew }: Core, board: string): Promise<void> {
  for (const name of await readdir(board))
    if (crew.redactions.has((await markedReport(board, name)) ?? '')) await rm(join(board, name))
}

/** Brings a project's history and mail board up to date. Resolves with whether there is more to write. */
export async function writeTrail(
  core: Core & WithKeepTime,
  { root, project, firstId = project.id }: Checkout,
): Promise<boolean> {
  const { crew, localStore } = core
  const { folder, board } = await makeTrailFolder(root, !localStore.get('trail', root))
  const path = join(folder, 'history.md')
  // `history.md` is rewritten when the edition changes: after a redaction, a removal or damage to the log.
  const edition = sha256(
    JSON.stringify([
      crew.archive.id,
      [...crew.redactions.named.pending].filter((id) => crew.redactions.has(id)).sort(),
      [...crew.roster.excluded],
    ]),
  )
  const saved = localStore.get('trail', root)
  if (saved && saved.edition !== edition) await rm(path, { force: true })
  const before = (existsSync(path) && saved) || { sequence: 0, bytes: 0, unsaved: [] }
  let { sequence } = before
  const lines: string[] = []
  const reports = [...before.unsaved]
  for await (const run of crew.archive.runsAfter(sequence)) {
    // A run reaches the disk just before the views apply it, so the loop stops where the views are.
    if (run.sequence > crew.archive.sequence || lines.length >= limits.trailBatchLines) break
    sequence = run.sequence
    for (const entry of run.segments.flatMap(({ entries }) => entries)) {
      if (!isEvent(crew, entry, [project.id, firstId])) continue
      lines.push(...eventOf(crew, entry).map((event) => historyLine(crew, event)))
      if (kinds.reportOpened.of(entry)) reports.push(entry.id)
    }
  }

  const bytes = await withPlainFile(
    path,
    constants.O_RDWR | constants.O_CREAT | constants.O_APPEND,
    async (file, size) => {
      const text = Buffer.from(lines.join(''))
      // The file may already hold these lines, if the station crashed before it saved its position.
      const tail = Buffer.alloc(Math.max(0, Math.min(size - before.bytes, text.length)))
      await file.read(tail, 0, tail.length, before.bytes)
      const rest = tail.equals(text.subarray(0, tail.length)) ? text.subarray(tail.length) : text
      await file.appendFile(rest)
      return size + rest.length
    },
  )
  if (saved?.edition !== edition) await removeRedacted(core, board)
  const unsaved = []
  for (const id of reports) if (!(await saveReport(core, board, id))) unsaved.push(id)
  // The position is also saved after many runs without events. Otherwise a quiet project's trail would read
  // the other projects' records again at every change.
  const hasSkippedFar = sequence - before.sequence >= limits.trailSkippedRuns
  if (lines.length > 0 || unsaved.length < reports.length || hasSkippedFar)
    await localStore.put('trail', root, { sequence, bytes, unsaved, edition })
  return lines.length > 0 && sequence < crew.archive.sequence
}

/** Saves a report on the board. Returns false if it must be tried again, once it is closed or fetched. */
async function saveReport(core: Core & WithKeepTime, board: string, id: string): Promise<boolean> {
  const { crew, blobs } = core
  const report = crew.reports.get(id)
  if (!report || (report.opened.actor === mailBoard && report.opened.station === crew.self)) return true
  const { opened, closed } = report
  if (crew.redactions.has(id)) return true
  const isSmall = closed && closed.blob.bytes <= limits.boardFileBytes
  if (!closed || (isSmall && !blobs.store.has(closed.blob.hash)))
    return (
      closed !== undefined &&
      closed.blob.bytes > limits.keptReportBytes &&
      opened.segment.time < Date.now() - core.keepMs
    )
  const summons = crew.assignments.get(opened.record.assignment)?.summons
  const to = describeRecipients(crew, report) || (summons ? crew.roster.authorOf(summons) : 'all')
  const name = boardName(crew, {
    time: timeOf(opened),
    from: crew.roster.authorOf(opened),
    to,
    topic: opened.text,
  })
  const content = isSmall
    ? await readFile(await blobs.fetch(closed.blob, opened.station))
    : Buffer.from(`Read it with \`crewmesh report read ${short(id)}\`.\n`)

  for (const file of [`${name}.md`, `${name}-${short(id)}.md`]) {
    const whole = Buffer.concat([Buffer.from(markOf(file, id)), content])
    try {
      await writeFile(join(board, file), whole, { flag: 'wx', mode: 0o600 })
      break
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error
      const isSame = await withPlainFile(
        join(board, file),
        constants.O_RDONLY,
        async (old, size) => size === whole.length && whole.equals(await old.readFile()),
      ).catch(() => false)
      if (isSame) break
    }
  }
  return true
}
