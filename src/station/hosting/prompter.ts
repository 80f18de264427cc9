import { limits } from '../../base/limits.ts'
import { trusts } from '../../crew/assignments/access.ts'
import type { Assignment } from '../../crew/assignments/assignment.ts'
import { briefingIn, plainBriefing } from '../../crew/assignments/briefing.ts'
import { renderBriefing } from '../../crew/assignments/briefing-prompt.ts'
import { paragraphs, quote, section } from '../../crew/kernel/quoting.ts'
import { renderMemories } from '../../crew/memory/prompt.ts'
import { memoriesFor } from '../../crew/memory/selection.ts'
import type { Definition } from '../../host/definitions.ts'
import type { Entry } from '../../log/entry.ts'
import { renderResult } from '../assignments/for-model.ts'
import type { Core } from '../kernel/core.ts'
import type { WithDefinitions } from '../kernel/definitions.ts'
import { renderMail } from '../mail/for-model.ts'
import { trustsMemory } from '../memory/trust.ts'
import { describeLimits } from '../personas/policy.ts'
import { renderCallingThread } from '../threads/for-model.ts'
import { systemPrompt } from './system-prompt.ts'

export interface PromptInput {
  definition: Definition
  mail: Entry[]
  /** Ids of mail that an earlier prompt held. */
  offered: string[]
  /** The station's own text for this turn, such as a reminder to finish. */
  instruction: string
  /** The agent has already had a turn on this assignment. */
  hasBegun: boolean
  /** The agent's most recent output, which helps to choose relevant memories. */
  recentOutput: string
}

const briefedAgain =
  'This briefing is repeated, because you were restarted or lost your context. Part of the work may be done: look at your folder before you go on.'

/** Writes the prompts of one conversation, leaving out whatever the agent has already been told. */
export class Prompter {
  readonly #core: Core & WithDefinitions
  readonly #assignment: Assignment
  readonly #place: { folder: string; isInPlace: boolean }
  readonly #memories = new Set<string>()
  #systemPrompt = ''
  #isBriefed = false

  constructor(
    core: Core & WithDefinitions,
    assignment: Assignment,
    place: { folder: string; isInPlace: boolean },
  ) {
    this.#core = core
    this.#assignment = assignment
    this.#place = place
  }

  /** Makes the next prompt repeat the system prompt, the briefing and the memories. */
  forget(): void {
    this.#systemPrompt = ''
    this.#isBriefed = false
    this.#memories.clear()
  }

  async compose(input: PromptInput): Promise<string> {
    const { definition, mail, offered, instruction, hasBegun, recentOutput } = input
    const needsBriefing = !this.#isBriefed
    this.#isBriefed = true
    const task = needsBriefing ? plainBriefing(briefingIn(this.#assignment.summons)) : ''
    const thread = needsBriefing && (await renderCallingThread(this.#core, this.#assignment))
    const about = paragraphs(task, thread, ...mail.map(({ text }) => text), recentOutput)
    const memory = this.#memory(about, needsBriefing)
    const [newSystemPrompt, briefing, told] = await Promise.all([
      this.#systemPromptIfChanged(definition),
      needsBriefing && this.#briefing(definition),
      Promise.all(mail.map((entry) => renderMail(this.#core, entry, offered.includes(entry.id)))),
    ])
    return paragraphs(
      newSystemPrompt,
      memory,
      briefing,
      section('# Thread', thread),
      section('# Mail', ...told),
      section('# From your station', needsBriefing && hasBegun && briefedAgain, instruction),
    )
  }

  async #systemPromptIfChanged({ role, prompt }: Definition): Promise<string> {
    const project = this.#assignment.code?.project.id
    const before = this.#systemPrompt
    this.#systemPrompt = await systemPrompt(this.#core, {
      role,
      prompt,
      project,
      isGuest: false,
      trusts: (station) => trusts(this.#core.crew, this.#assignment, station),
    })
    if (this.#systemPrompt === before) return ''
    return paragraphs(
      before && 'Your standing instructions have changed. These replace them.',
      this.#systemPrompt,
    )
  }

  #memory(about: string, isFirst: boolean): string {
    const { crew } = this.#core
    const { persona, code } = this.#assignment
    const nowMs = Date.now()
    const memories = memoriesFor(crew, {
      persona,
      about: about.slice(0, limits.excerptBytes),
      projects: code ? [code.project.id] : [],
      trusts: trustsMemory(this.#core, this.#assignment),
      shown: this.#memories,
      tokens: isFirst ? limits.memoryTokens : limits.memoryTopUpTokens,
      onlyRelevant: !isFirst,
      nowMs,
    })
    for (const { entry } of memories) this.#memories.add(entry.id)
    return section('# Memory (notes, which may be out of date)', renderMemories(crew, memories, nowMs))
  }

  async #briefing(definition: Definition): Promise<string> {
    const { crew, mesh } = this.#core
    const { continues } = this.#assignment
    const earlier = continues ? crew.assignments.get(continues) : undefined
    const changed = (await this.#sinceBase('paths')).split('\0').filter(Boolean)
    const briefing = renderBriefing(crew, this.#assignment, {
      role: definition.role,
      bounds: describeLimits(definition),
      changed,
      ...this.#place,
      earlier:
        earlier &&
        `Its task:\n${quote(briefingIn(earlier.summons).task)}\n${await renderResult(this.#core, earlier)}`,
      isOnline: (station) => mesh.isOnline(station),
    })
    if ((definition.role !== 'reviewer' && this.#assignment.part?.step !== 'consent') || changed.length === 0)
      return briefing
    const patch = await this.#sinceBase('patch')
    const isCut = patch.length > limits.excerptBytes
    const shown = quote(patch.slice(0, limits.excerptBytes).trimEnd())
    return paragraphs(
      briefing,
      section('## The change', shown, isCut && 'That is only its start. Read the rest with git.'),
    )
  }

  async #sinceBase(form: 'paths' | 'patch'): Promise<string> {
    const { code } = this.#assignment
    return code ? this.#core.code.sinceBase(code.project, code.snapshot, form) : ''
  }
}
