import { z } from 'zod'
import type { Recipient } from '../../base/generated/records.ts'
import * as formats from '../../base/generated/records.ts'
import { limits } from '../../base/limits.ts'
import { type Codec, encode, tryDecode } from '../../base/protobuf.ts'
import type { Entry } from '../../log/entry.ts'
import type { Draft } from '../../log/segment.ts'
import { maskCredentials, maskInCommand, maskInJson } from './masking.ts'
import { namePattern, operator, stationItself } from './names.ts'

/** Who is writing, on this station. */
export interface Actor {
  name: string
  /** Empty for the operator and for a guest. */
  assignment: string
}

export const theOperator: Actor = { name: operator, assignment: '' }
export const theStation: Actor = { name: stationItself, assignment: '' }

export interface TypedEntry<Facts> {
  entry: Entry
  facts: Facts
}

export interface Kind<Facts> {
  code: number
  /** The entry's facts, if it is a well-formed record of this kind. Views ignore malformed records. */
  of(entry: Entry | undefined): Facts | undefined
  among(entries: Entry[]): TypedEntry<Facts>[]
  draft(facts: Facts, text?: string, actor?: Actor): Draft
  /** The record with the credentials in its text masked. */
  mask(facts: Facts, text: string): { facts: Facts; text: string }
}

export type FactsOf<K> = K extends Kind<infer Facts> ? Facts : never

/** Declares a kind of record. Only a kind whose text is not plain prose needs its own `mask`. */
function kind<Format, Facts extends Format>(
  code: number,
  codec: Codec<Format>,
  shape: z.ZodType<Facts>,
  mask: NoInfer<Kind<Facts>['mask']> = (facts, text) => ({ facts, text: maskCredentials(text) }),
): Kind<Facts> {
  // The last result is cached, because consecutive records often have the same facts, as messages to one
  // recipient do.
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
    mask,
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

// Facts end up in keys, paths and git's arguments, so each one is validated here, once.
const optionalIdPattern = /^(?:[0-9a-f]{40})?$/
const id = z.string().regex(/^[0-9a-f]{40}$/)
const optionalId = z.string().regex(optionalIdPattern)
const hash = z.string().regex(/^[0-9a-f]{64}$/)
const gitObject = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/)
const name = z.string().regex(namePattern)
const optionalName = name.or(z.literal(''))
const maybe = <T>(shape: z.ZodType<T>) => z.union([shape, z.undefined()])

const blob = z.object({ hash, bytes: z.number() })
const project = z.object({ id: gitObject, name: z.string() })
const snapshot = z.object({ commit: gitObject, tree: gitObject, base: gitObject.or(z.literal('')) })
const recipients = z.array(z.object({ station: hash, name, assignment: optionalId }))
const aboutAssignment = z.object({ assignment: id })
/** A budget group, stored as `piece`. Its `keeper` is the station that grants or refuses each further agent. */
const piece = z.object({ id, origin: hash, keeper: hash, depth: z.number() })
/** What an assignment or a claim does for a workflow. `work` is the workflow's id. */
const part = z.object({ work: id, step: name, name: optionalName })
const globs = z.array(z.string().min(1).max(limits.globLength))
const time = z.number().max(Date.UTC(9999, 0))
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
  successor: z.boolean().optional(),
})

/** What an agent can be doing. The last three need a person. */
export const agentStates = [
  'running',
  'idle',
  'paused',
  'interrupted',
  'stalled',
  'needs-login',
  'out-of-quota',
  'crashed',
] as const
export type AgentState = (typeof agentStates)[number]

const maskJsonText = <Facts>(facts: Facts, text: string) => ({ facts, text: maskInJson(text) })

const { Kind: Code } = formats

/** Every kind of record that this release understands. */
export const kinds = {
  founding: kind(
    Code.FOUNDING,
    formats.Founding,
    z.object({ crewName: z.string(), stationName: name, recoveryKey: hash }),
  ),
  admission: kind(Code.ADMISSION, formats.Admission, admissionShape),
  removal: kind(
    Code.REMOVAL,
    formats.Removal,
    z.object({ station: hash, heads: z.array(hash), signature: z.custom<Uint8Array>() }),
  ),
  redaction: kind(Code.REDACTION, formats.Redaction, z.object({ record: id })),
  addresses: kind(Code.ADDRESSES, formats.Addresses, z.object({ addresses: z.array(z.string()) })),

  message: kind(
    Code.MESSAGE,
    formats.Message,
    z.object({
      to: recipients,
      all: z.boolean(),
      urgent: z.boolean(),
      reply: optionalId,
      chain: optionalId,
      turns: z.number(),
      about: optionalId,
      post: z.object({ project: maybe(project), channel: name, thread: optionalId }).optional(),
    }),
  ),
  receipt: kind(Code.RECEIPT, formats.Receipt, z.object({ marks: z.array(mark) })),
  reportOpened: kind(
    Code.REPORT_OPENED,
    formats.ReportOpened,
    z.object({ to: recipients, all: z.boolean(), chain: optionalId, turns: z.number() }),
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
      owns: z.array(z.object({ name, globs })),
      slots: z.number().min(1),
      allowed: z.array(hash),
      asks: z.boolean(),
      project: maybe(project),
      runtime: z.string(),
      family: optionalName,
    }),
  ),
  summons: kind(
    Code.SUMMONS,
    formats.Summons,
    z.object({
      host: hash,
      persona: name,
      code: maybe(z.object({ project, snapshot, pack: blob })),
      expires: time,
      continues: optionalId,
      first: optionalId,
      structured: z.boolean(),
      agent: z.boolean(),
      piece: maybe(piece),
      chain: optionalId,
      inPlace: z.boolean(),
      answers: id.optional(),
      part: maybe(part),
    }),
    (facts, text) => {
      // A workflow's briefing is not masked: it only quotes what the crew already holds, and a person's words
      // must arrive as typed.
      if (facts.part) return { facts, text }
      return { facts, text: facts.structured ? maskInJson(text) : maskCredentials(text) }
    },
  ),
  acceptance: kind(
    Code.ACCEPTANCE,
    formats.Acceptance,
    aboutAssignment.extend({
      runtime: z.string(),
      family: optionalName,
      model: z.string(),
      role: name.optional(),
    }),
  ),
  release: kind(Code.RELEASE, formats.Release, aboutAssignment.extend({ abrupt: z.boolean() })),
  clearance: kind(Code.CLEARANCE, formats.Clearance, aboutAssignment.extend({ granted: z.boolean() })),
  progress: kind(
    Code.PROGRESS,
    formats.Progress,
    aboutAssignment.extend({
      state: z.enum(agentStates).catch('running'),
      tokens: z.number(),
      microUsd: z.number(),
    }),
  ),
  reset: kind(Code.RESET, formats.AboutAssignment, aboutAssignment),
  pause: kind(Code.PAUSE, formats.Pause, z.object({ paused: z.boolean(), scope: optionalId.or(hash) })),
  proposal: kind(
    Code.PROPOSAL,
    formats.Proposal,
    z.object({ host: hash, project: maybe(project) }),
    maskJsonText,
  ),
  instructions: kind(Code.INSTRUCTIONS, formats.Instructions, z.object({ project: maybe(project) })),
  handover: kind(Code.HANDOVER, formats.AboutAssignment, aboutAssignment),
  codeWanted: kind(Code.CODE_WANTED, formats.AboutAssignment, aboutAssignment),
  codeSent: kind(Code.CODE_SENT, formats.CodeSent, aboutAssignment.extend({ pack: blob })),
  question: kind(
    Code.QUESTION,
    formats.Question,
    aboutAssignment.extend({ kind: name, approvers: z.array(hash) }),
    (facts, text) => ({ facts, text: maskInCommand(text) }),
  ),
  answer: kind(
    Code.ANSWER,
    formats.Answer,
    z.object({ assignment: optionalId, question: id, approved: z.boolean() }),
  ),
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
      observationsAt: z.number().optional(),
    }),
    (facts, text) => {
      if (facts.observationsAt === undefined) return { facts, text: maskCredentials(text) }
      // Masking changes the reason's length, and so where the observations start.
      const reason = maskCredentials(text.slice(0, facts.observationsAt))
      const observations = maskCredentials(text.slice(facts.observationsAt))
      return { facts: { ...facts, observationsAt: reason.length }, text: reason + observations }
    },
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

  task: kind(
    Code.TASK,
    formats.Task,
    z.object({
      project,
      start: snapshot,
      piece: maybe(piece),
      chain: optionalId,
      target: z.string(),
      checks: z.array(z.object({ name, persona: name, optional: z.boolean() })),
      guarded: globs,
      asks: z.array(name),
      rounds: z.number(),
      persona: z.string(),
      owner: z.string(),
      size: optionalName,
    }),
  ),
  plan: kind(
    Code.PLAN,
    formats.Plan,
    z.object({ project: maybe(project), start: maybe(snapshot), piece: maybe(piece), chain: optionalId }),
    maskJsonText,
  ),
  step: kind(
    Code.STEP,
    formats.Step,
    z.object({
      work: id,
      act: name,
      name: optionalName,
      subject: gitObject.or(z.literal('')),
      items: z.array(z.string().min(1)),
      snapshot: maybe(snapshot),
    }),
  ),
  claim: kind(
    Code.CLAIM,
    formats.Claim,
    z.object({ project, paths: globs, expires: time, part: maybe(part) }),
  ),
  unclaim: kind(Code.UNCLAIM, formats.Unclaim, z.object({ claim: id })),

  channel: kind(
    Code.CHANNEL,
    formats.Channel,
    z.object({
      project: maybe(project),
      name,
      added: z.array(name),
      removed: z.array(name),
      instructs: z.boolean(),
    }),
  ),
  threadNote: kind(
    Code.THREAD_NOTE,
    formats.ThreadNote,
    z.object({ thread: id, act: z.enum(['pause', 'resume', 'close', 'summary', 'request']) }),
  ),
}

export interface Addressed {
  to: Recipient[]
  all: boolean
  post?: { channel: string } | undefined
}

export const timeOf = (entry: Entry): string => entry.segment.isoTime

export type Verdict = TypedEntry<FactsOf<typeof kinds.verdict>>
