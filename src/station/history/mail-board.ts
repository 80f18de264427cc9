import { createHash } from 'node:crypto'
import { constants } from 'node:fs'
import { join } from 'node:path'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { addressedIn } from '../../crew/history/trail-format.ts'
import { mailBoard } from '../../crew/kernel/names.ts'
import { inline } from '../../crew/kernel/quoting.ts'
import { isTracked } from '../../host/code/index.ts'
import { addressAndCharge } from '../kernel/budgets.ts'
import type { Core } from '../kernel/core.ts'
import type { WithGuests } from '../kernel/guests.ts'
import { notify, thisOperator } from '../kernel/notices.ts'
import type { WithRuns } from '../kernel/runs.ts'
import { ReportWriter } from '../reports/writer.ts'
import { withPlainFile } from './folder.ts'
import { markedReport } from './trail-writer.ts'

const sender = { name: mailBoard, assignment: '' }

/**
 * Sends a file on a mail board as a report, unless it is unchanged since it was last sent. If the file is
 * refused, the operator is notified.
 */
export async function postFile(
  core: Core & WithGuests & WithRuns,
  board: string,
  name: string,
): Promise<void> {
  const { crew, localStore } = core
  const path = join(board, name)
  const content = await withPlainFile(path, constants.O_RDONLY, async (file, bytes) => {
    if (bytes === 0 || (await markedReport(board, name))) return undefined
    return bytes > limits.boardFileBytes ? 'too-large' : file.readFile('latin1')
  }).catch(() => undefined)
  if (content === undefined) return
  const hash = createHash('sha256').update(content).digest('hex')
  // A file that git tracks is not sent, since it may have come with the repository and not from this user.
  if (localStore.get('posted', path) === hash || (await isTracked(board, name))) return
  try {
    const addressed = addressedIn(crew, name)
    if (!addressed) throw new CrewError('usage', 'Name it like to-RECIPIENTS-topic.md.')
    if (content === 'too-large')
      throw new CrewError('too-large', 'It is too large for the board. Use `crewmesh report send`.')
    const report = await ReportWriter.open(
      core,
      sender,
      addressed.topic.slice(0, limits.topicLength),
      addressAndCharge(core, sender, addressed.to),
    )
    report.write(Buffer.from(content, 'latin1'))
    await report.close({ cutShort: false })
    await localStore.put('posted', path, hash)
  } catch (error) {
    if (!(error instanceof CrewError)) throw error
    await notify(
      core,
      `${path}/${hash}`,
      thisOperator(crew),
      `${inline(name)} on the mail board was not sent. ${error.message}`,
    )
  }
}
