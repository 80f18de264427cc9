import { SubjectKind } from '../../src/base/generated/records.ts'
import type { Summons } from '../../src/crew/assignments/assignment.ts'
import { type Actor, type FactsOf, kinds } from '../../src/crew/kernel/kinds.ts'
import type { Advert } from '../../src/crew/personas/personas.ts'

// Ordinary facts, so that a story spells out only what matters to it.

export const tree = 'a'.repeat(40)
export const project = { id: 'b'.repeat(40), name: 'shop' }
export const otherProject = { id: 'c'.repeat(40), name: 'blog' }
export const pack = { hash: 'd'.repeat(64), bytes: 300 }
export const code = { project, snapshot: { commit: 'e'.repeat(40), tree, base: '' }, pack }

export const as = (name: string, assignment = ''): Actor => ({ name, assignment })

export const advert = (changes: Partial<Advert> = {}): Advert => ({
  name: 'forge',
  removed: false,
  role: 'tester',
  owns: [],
  slots: 1,
  allowed: [],
  asks: true,
  project: undefined,
  runtime: 'command',
  family: '',
  ...changes,
})

export const summons = (host: { id: string }, changes: Partial<Summons> = {}, actor?: Actor) =>
  kinds.summons.draft(
    {
      host: host.id,
      persona: 'forge',
      code,
      expires: Date.UTC(2031, 0),
      continues: '',
      first: '',
      structured: false,
      agent: false,
      piece: undefined,
      chain: '',
      inPlace: false,
      ...changes,
    },
    'the task',
    actor,
  )

export const verdict = (pass: boolean, actor: Actor, subject = tree) =>
  kinds.verdict.draft({ pass, subjectKind: SubjectKind.TREE, subject, project }, '', actor)

export const memory = (text: string, changes: Partial<FactsOf<typeof kinds.memory>> = {}) =>
  kinds.memory.draft(
    {
      persona: 'forge',
      priority: 5,
      pinned: false,
      type: 'note',
      project: undefined,
      origin: '',
      replaces: [],
      ...changes,
    },
    text,
  )
