import { z } from 'zod'
import * as formats from '../base/generated/records.ts'
import { type Codec, encode, tryDecode } from '../base/protobuf.ts'
import type { Entry } from '../log/entry.ts'
import type { Draft } from '../log/segment.ts'
import { namePattern, operator } from './names.ts'

/** Who is writing, on this station. */
export interface Actor {
  name: string
  /** Empty for the operator. */
  assignment: string
}

export const theOperator: Actor = { name: operator, assignment: '' }

export interface Filed<Facts> {
  entry: Entry
  facts: Facts
}

export interface Kind<Facts> {
  code: number
  /** The entry's facts, if it is a well-formed record of this kind. Anything else is ignored by every view. */
  of(entry: Entry | undefined): Facts | undefined
  among(entries: Entry[]): Filed<Facts>[]
  draft(facts: Facts, text?: string, actor?: Actor): Draft
}

export type FactsOf<K> = K extends Kind<infer Facts> ? Facts : never

function kind<Format, Facts extends Format>(
  code: number,
  codec: Codec<Format>,
  shape: z.ZodType<Facts>,
): Kind<Facts> {
  // Records often come in a row with the same facts, as messages to one recipient do.
  let last: { bytes: Uint8Array; facts: Facts | undefined } | undefined
  const parse = (bytes: Uint8Array) => {
    if (!last || Buffer.compare(last.bytes, bytes) !== 0)
      last = { bytes, facts: shape.safeParse(tryDecode(codec, bytes)).data }
    return last.facts
  }
  const of = (entry: Entry | undefined) => {
    if (entry?.record.kind !== code) return undefined
    const { actor, assignment, facts } = entry.record
    entry.decoded ??= namePattern.test(actor) && optionalIdPattern.test(assignment) && parse(facts)
    return (entry.decoded || undefined) as Facts | undefined
  }
  return {
    code,
    of,
    among: (entries) =>
      entries.flatMap((entry) => {
        const facts = of(entry)
        return facts ? [{ entry, facts }] : []
      }),
    draft: (facts, text = '', { name, assignment } = theOperator) => ({
      kind: code,
      actor: name,
      assignment,
      facts: encode(codec, facts),
      text,
    }),
  }
}

// Facts end up in keys, paths and git's arguments, so each is held to its shape here, once.
const optionalIdPattern = /^(?:[0-9a-f]{40})?$/
const id = z.string().regex(/^[0-9a-f]{40}$/)
const optionalId = z.string().regex(optionalIdPattern)
const hash = z.string().regex(/^[0-9a-f]{64}$/)
const gitObject = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/)
const name = z.string().regex(namePattern)
const maybe = <T>(shape: z.ZodType<T>) => z.union([shape, z.undefined()])

const blob = z.object({ hash, bytes: z.number() })
const project = z.object({ id: gitObject, name: z.string() })
const snapshot = z.object({ commit: gitObject, tree: gitObject, base: gitObject.or(z.literal('')) })
const recipients = z.array(z.object({ station: hash, name, assignment: optionalId }))
const aboutAssignment = z.object({ assignment: id })
const mark = z.object({
  mailbox: z.string().regex(/^[a-z0-9._:-]*$/),
  log: z.string().regex(/^[0-9a-f]{32}$/),
  first: hash,
  position: z.number(),
  record: id,
})

export const admissionShape = z.object({
  station: hash,
  name,
  admin: z.boolean(),
  invite: hash,
  by: hash,
  signature: z.custom<Uint8Array>(),
})

const { Kind: Code } = formats

/** Every kind of record that this release understands. */
export const kinds = {
  founding: kind(
    Code.FOUNDING,
    formats.Founding,
    z.object({ crewName: z.string(), stationName: name, recoveryKey: hash }),
  ),
  admission: kind(Code.ADMISSION, formats.Admission, admissionShape),
  addresses: kind(Code.ADDRESSES, formats.Addresses, z.object({ addresses: z.array(z.string()) })),

  message: kind(
    Code.MESSAGE,
    formats.Message,
    z.object({ to: recipients, all: z.boolean(), urgent: z.boolean(), reply: optionalId }),
  ),
  receipt: kind(Code.RECEIPT, formats.Receipt, z.object({ marks: z.array(mark) })),
  reportOpened: kind(
    Code.REPORT_OPENED,
    formats.ReportOpened,
    z.object({ to: recipients, all: z.boolean() }),
  ),
  reportClosed: kind(
    Code.REPORT_CLOSED,
    formats.ReportClosed,
    z.object({ report: id, blob, cutShort: z.boolean() }),
  ),

  persona: kind(
    Code.PERSONA,
    formats.Persona,
    z.object({
      name,
      removed: z.boolean(),
      role: name,
      owns: z.array(z.object({ name, globs: z.array(z.string().min(1).max(1024)) })),
      slots: z.number().min(1),
      allowed: z.array(hash),
      asks: z.boolean(),
      project: maybe(project),
      runtime: z.string(),
    }),
  ),
  summons: kind(
    Code.SUMMONS,
    formats.Summons,
    z.object({
      host: hash,
      persona: name,
      code: maybe(z.object({ project, snapshot, pack: blob })),
      expires: z.number().max(Date.UTC(9999, 0)),
      continues: optionalId,
    }),
  ),
  acceptance: kind(Code.ACCEPTANCE, formats.AboutAssignment, aboutAssignment),
  release: kind(Code.RELEASE, formats.AboutAssignment, aboutAssignment),
  codeWanted: kind(Code.CODE_WANTED, formats.AboutAssignment, aboutAssignment),
  codeSent: kind(Code.CODE_SENT, formats.CodeSent, aboutAssignment.extend({ pack: blob })),
  question: kind(Code.QUESTION, formats.Question, aboutAssignment.extend({ kind: name })),
  answer: kind(Code.ANSWER, formats.Answer, aboutAssignment.extend({ question: id, approved: z.boolean() })),
  ending: kind(
    Code.ENDING,
    formats.Ending,
    aboutAssignment.extend({
      // An outcome from a later release still ends the assignment.
      outcome: z.enum(formats.Outcome).catch(formats.Outcome.FAILED),
      change: maybe(z.object({ commit: gitObject, tree: gitObject, pack: blob })),
    }),
  ),

  verdict: kind(
    Code.VERDICT,
    formats.Verdict,
    z.object({
      pass: z.boolean(),
      subjectKind: z.enum(formats.SubjectKind),
      subject: gitObject,
      project: maybe(project),
    }),
  ),
  withdrawal: kind(Code.WITHDRAWAL, formats.Withdrawal, z.object({ verdict: id, subject: gitObject })),

  memory: kind(
    Code.MEMORY,
    formats.Memory,
    z.object({
      persona: name,
      priority: z.number().min(1).max(10),
      pinned: z.boolean(),
      type: name,
      project: maybe(project),
      origin: optionalId,
      replaces: z.array(id),
    }),
  ),
  forgetting: kind(
    Code.FORGETTING,
    formats.Forgetting,
    z.object({ persona: name, origin: id, replaces: z.array(id) }),
  ),
}
