import { z } from 'zod'
import { messageOf } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { kinds } from '../../crew/kernel/kinds.ts'
import { everyone } from '../../crew/kernel/names.ts'
import type { Portable } from '../../crew/memory/file-formats.ts'
import type { Project } from '../../host/code/index.ts'
import type { Core } from '../kernel/core.ts'
import { name, parseInput, place, text } from '../kernel/inputs.ts'
import { call } from '../kernel/operation.ts'
import { write } from '../kernel/write.ts'
import { projectAt } from '../projects/resolve.ts'
import { persona, priority, requireKnown } from './inputs.ts'

/**
 * The file formats are loaded on demand, since they bring in a Markdown parser that most stations never need.
 */
const memoryFiles = () => import('../../crew/memory/file-formats.ts')

function allMemoriesOf({ crew }: Core, owner: string): Portable[] {
  requireKnown(crew, owner)
  return Array.from(
    crew.memory.index(owner).all(),
    ({ entry, facts: { priority, pinned, type, project } }) => ({
      text: entry.text,
      priority,
      pinned,
      type,
      project: project?.name ?? null,
      projectId: project?.id ?? null,
    }),
  )
}

export const memoryExport = call({
  who: 'operator',
  input: z.strictObject({ persona, format: z.enum(['markdown', 'jsonl']).default('markdown') }),
  async run(core, { persona, format }) {
    const memories = allMemoriesOf(core, persona)
    const { toJsonLines, toMarkdown } = await memoryFiles()
    const title = persona === everyone ? "The crew's knowledge" : `Memory of ${persona}`
    return {
      count: memories.length,
      content: format === 'jsonl' ? toJsonLines(memories) : toMarkdown(title, memories),
    }
  },
})

const normalise = (value: unknown) =>
  (typeof value === 'string' ? value.trim().toLowerCase() : value) || undefined

/** One imported memory. Other fields, such as those that `memory search --json` adds, are ignored. */
const row = z.object({
  text,
  priority: z.preprocess(
    (value) => (value === null || value === '' ? undefined : value),
    z.coerce.number().pipe(priority).default(5),
  ),
  pinned: z.preprocess(normalise, z.boolean().or(z.stringbool()).default(false)),
  type: z.preprocess(normalise, name.default('note')),
  project: z.string().nullish(),
  projectId: z
    .string()
    .regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/, "is not a project's id")
    .nullish(),
})

/**
 * Imports Markdown or JSON Lines. Every row is checked before any is written, and known memories are skipped.
 */
export const memoryImport = call({
  who: 'operator',
  input: z.strictObject({
    ...place,
    persona,
    content: z.string().refine((value) => Buffer.byteLength(value) <= limits.importBytes, {
      params: { code: 'too-large' },
      error: `is over ${limits.importBytes} bytes; split the file`,
    }),
  }),
  async run(core, input, caller) {
    const { badLine, readMemoryFile } = await memoryFiles()
    const projects = new Map<string | undefined, Project | undefined>([[undefined, undefined]])
    const projectNamed = async (project: string | undefined) => {
      if (!projects.has(project))
        projects.set(project, await projectAt(core, { cwd: input.cwd, project }, caller))
      return projects.get(project)
    }
    const forAll = await projectNamed(input.project)
    const identity = (text: string, project: string | null = null) => `${project} ${text.trim()}`
    const known = new Set(allMemoriesOf(core, input.persona).map((one) => identity(one.text, one.projectId)))

    const rows = readMemoryFile(input.content)
    const added = []
    for (const { line, fields } of rows) {
      try {
        const { text, project: label, projectId, ...traits } = parseInput(row, fields)
        const project =
          forAll ??
          (projectId ? { id: projectId, name: label ?? '' } : await projectNamed(label || undefined))
        if (known.has(identity(text, project?.id))) continue
        known.add(identity(text, project?.id))
        added.push({ facts: { ...traits, persona: input.persona, project, origin: '', replaces: [] }, text })
      } catch (error) {
        throw badLine(line, messageOf(error))
      }
    }
    await Promise.all(
      added.map(({ facts, text }) => write(core.log, caller.actor, kinds.memory, facts, { text })),
    )
    return { added: added.length, skipped: rows.length - added.length }
  },
})
