import { limits } from '../base/limits.ts'
import type { Client } from '../client/connect.ts'
import {
  accent,
  bad,
  caution,
  faint,
  good,
  type Line,
  nextStep,
  quoted,
  shortId,
  state,
  strong,
} from '../output/model/lines.ts'
import { mailLines, memoryLines } from '../output/model/records.ts'
import { harmlessStream } from '../output/terminal/harmless.ts'
import { table } from '../output/terminal/table.ts'
import { Pane } from './pane.ts'

// Pages that are read in the pager.

async function contentPage(
  title: string,
  chunks: AsyncIterable<Uint8Array>,
  command: string,
  style: (line: string) => Line = (line) => line,
): Promise<Pane> {
  const page = new Pane(title, [])
  for await (const piece of harmlessStream(chunks)) {
    page.text.write(piece, style)
    if (page.text.cost < limits.pagerCharacters) continue
    page.text.add([caution('This is only its start.'), nextStep('For all of it', command)])
    break
  }
  if (page.text.isEmpty) page.text.add([faint('It is empty.')])
  return page
}

export async function reportPage(crew: Client, typed: string): Promise<Pane> {
  const { id, from, topic } = await crew.reportShow({ id: typed })
  const title = `Report ${shortId(id)} from ${from}: ${topic}`
  return contentPage(title, crew.reportRead({ id }), `report read ${shortId(id)}`)
}

function patchLine(line: string): Line {
  if (/^(diff |\+\+\+ |--- )/.test(line)) return strong(line)
  if (line.startsWith('@@')) return accent(line)
  if (line.startsWith('+')) return good(line)
  return line.startsWith('-') ? bad(line) : line
}

export const diffPage = (crew: Client, id: string): Promise<Pane> =>
  contentPage(`Changes of ${shortId(id)}`, crew.diff({ id }), `diff ${shortId(id)}`, patchLine)

/** Shows unread mail and marks it as read. If there is none, shows earlier mail. */
export async function inboxPage(crew: Client): Promise<Pane> {
  const unread = await crew.inbox({ limit: limits.pageItems })
  if (unread.length > 0) return new Pane('Unread mail', unread.flatMap(mailLines))
  const earlier = await crew.inbox({ all: true, limit: limits.recentRows })
  const page = new Pane('Earlier mail', earlier.length > 0 ? earlier.flatMap(mailLines) : [faint('No mail.')])
  page.text.toEnd()
  return page
}

export async function crewPage(crew: Client): Promise<Pane> {
  const personas = await crew.list()
  const lines = await table(personas, {
    persona: ({ name, station }) => strong(`${name}@${station}`),
    role: ({ role }) => role,
    state: (persona) => state(persona.state),
    load: ({ load, slots }) => `${load} of ${slots}`,
    runs: ({ family, runtime }) => family ?? runtime,
    owns: ({ owns }) => owns.join(' '),
  })
  return new Pane('The crew', personas.length > 0 ? lines : [nextStep('No personas yet', 'persona add')])
}

export async function knowledgePage(crew: Client, query: string): Promise<Pane> {
  const found = await crew.memorySearch({ persona: 'all', query: query || undefined })
  const none = [faint('Nothing found. Add to it with '), accent('/kb add TEXT')]
  return new Pane('What the crew knows', found.length > 0 ? found.flatMap(memoryLines) : [none])
}

export const noticePage = (title: string, text: string): Pane => new Pane(title, quoted(text))
