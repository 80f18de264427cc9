import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { CrewError, codeOf, messageOf } from '../../base/errors.ts'
import { assignmentRules, crewRules } from '../../crew/assignments/rules-prompt.ts'
import { paragraphs, quote, section } from '../../crew/kernel/quoting.ts'
import { roleNamed } from '../../crew/personas/roles.ts'
import type { Core } from '../kernel/core.ts'

export interface PromptReader {
  role: string
  /** The persona's own addition to its role. */
  prompt: string
  isGuest: boolean
  project: string | undefined
  trusts(station: string): boolean
}

/** Builds an agent's system prompt from the current crew rules, role and project instructions. */
export async function systemPrompt({ crew, layout }: Core, reader: PromptReader): Promise<string> {
  const { role, prompt, isGuest, project, trusts } = reader
  const [rules = crewRules, rolePrompt = roleNamed(role).prompt] = await Promise.all([
    readOverride(join(layout.prompts, 'rules.md')),
    // A guest gets no role prompt, because the person who is using it directs it.
    isGuest ? '' : readOverride(join(layout.prompts, 'roles', `${role}.md`)),
  ])
  const instructions = [...new Set([undefined, project])]
    .flatMap((scope) => crew.instructions.latest(scope, trusts) ?? [])
    .map((entry) => `Set by ${crew.roster.authorOf(entry)}, for you to follow:\n${quote(entry.text)}`)
  return paragraphs(
    section('# Crew rules', isGuest ? rules : `${rules}\n${assignmentRules}`),
    section(`# Your role: ${role}`, rolePrompt, prompt),
    section('# Project instructions', ...instructions),
  )
}

async function readOverride(file: string): Promise<string | undefined> {
  try {
    return (await readFile(file, 'utf8')).replaceAll('\r\n', '\n').trim()
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined
    throw new CrewError('bad-prompt', `Cannot read ${file}: ${messageOf(error)}`)
  }
}
