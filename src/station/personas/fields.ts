import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, normalize, resolve } from 'node:path'
import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { everyone, namePattern, nameRule } from '../../crew/kernel/names.ts'
import { hasLeadRole } from '../../crew/personas/leads.ts'
import { permissionLevels } from '../../host/agent/types.ts'
import type { Definition } from '../../host/definitions.ts'
import { personaEnvironment } from '../../host/process/index.ts'
import type { Core } from '../kernel/core.ts'
import { anyText, durationMs, name, place } from '../kernel/inputs.ts'
import type { Caller } from '../kernel/operation.ts'
import { checkoutAt, projectAt } from '../projects/resolve.ts'
import { runtimeFields, runtimeFrom } from './runtime.ts'

export const serverEntry = z
  .string()
  .regex(
    /^[a-z][a-z0-9-]*=\s*\S/,
    'is not NAME=COMMAND, with a name of lower-case letters, digits and dashes',
  )
  .refine((entry) => !/^crew(?:mesh)?[-=]/.test(entry), "takes the name of the crew's own server")

/** What `persona add` and `persona edit` take. Lists replace what was there; an empty one clears it. */
export const personaFields = z.strictObject({
  ...place,
  name,
  ...runtimeFields.shape,
  role: name.optional(),
  /** SUBSYSTEM=GLOB, or a subsystem's name alone. */
  owns: z.array(z.string().max(1024)).optional(),
  prompt: anyText.optional(),
  /** Stations' names, or "all" for those that are members now. */
  allow: z.array(z.string()).optional(),
  permissions: z.enum(permissionLevels).optional(),
  /** What an agent may run without asking, each with any further arguments. */
  commands: z.array(z.string().trim().min(1)).optional(),
  /** MCP servers that an agent may use without asking. */
  mcp: z.array(serverEntry).optional(),
  /** Stations whose operators may also answer the persona's approval requests. */
  approvers: z.array(z.string()).optional(),
  maxTokens: z.int().min(1).optional(),
  patienceMs: durationMs.optional(),
  slots: z.int().min(1).max(limits.slots).optional(),
  setup: anyText.optional(),
  wrapper: anyText.optional(),
  env: z.array(z.string().regex(/^[A-Za-z_]\w*(?:=[^\0]*)?$/, 'is not NAME or NAME=VALUE')).optional(),
  /** HOSTFILE=PATH. */
  copy: z.array(z.string()).optional(),
  timeoutMs: durationMs.optional(),
  /** Undoes an earlier `project`. */
  allProjects: z.boolean().optional(),
})

export type PersonaFields = z.output<typeof personaFields>

/** Returns a copy of a definition with these fields changed. Throws if any of them is invalid. */
export async function withFields(
  core: Core,
  before: Definition,
  fields: PersonaFields,
  caller: Caller,
): Promise<Definition> {
  const { owns, allow, copy, env, mcp, approvers } = fields
  const { commands = before.commands, maxTokens = before.maxTokens, patienceMs = before.patienceMs } = fields
  const { role = before.role, prompt = before.prompt, permissions = before.permissions } = fields
  const { slots = before.slots, setup = before.setup, timeoutMs = before.timeoutMs } = fields
  const after: Definition = {
    ...before,
    role,
    prompt,
    permissions,
    slots,
    setup,
    timeoutMs,
    maxTokens,
    patienceMs,
  }
  after.runtime = runtimeFrom(before.runtime, fields)
  after.wrapper = (fields.wrapper ?? before.wrapper)?.trim() || undefined
  after.commands = [...new Set(commands)]
  if (mcp) after.servers = serversIn(mcp)
  if (approvers) after.approvers = accessFor(core, approvers).allowed
  // A lead directs other personas in its operator's name. So a persona that becomes a lead loses the default
  // access, and only its own station may summon it unless `allow` says otherwise.
  if (hasLeadRole(after) && !hasLeadRole(before) && before.asks) Object.assign(after, accessFor(core, []))
  if (owns) after.owns = subsystemsIn(owns)
  if (allow) Object.assign(after, accessFor(core, allow))
  if (copy) after.copies = copy.filter(Boolean).map((entry) => copyIn(entry, fields.cwd ?? caller.cwd ?? '/'))
  if (env) {
    // This throws now, rather than at the first summons, if the station lacks one of the variables.
    personaEnvironment({ passed: env, extra: {}, binDir: core.layout.bin })
    after.env = env
  }
  if (fields.project !== undefined) {
    const checkout = await checkoutAt(core, fields, caller).catch(() => undefined)
    if (checkout && checkout.firstId === checkout.project.id) {
      throw new CrewError(
        'no-commit',
        'A project is known by its first commit, and that repository has none yet.',
      )
    }
    after.project = await projectAt(core, fields, caller)
  }
  if (fields.allProjects) after.project = undefined
  return after
}

export function accessFor({ crew }: Core, list: string[]): Pick<Definition, 'allowed' | 'asks'> {
  const names = list
    .flatMap((entry) => entry.split(','))
    .map((entry) => entry.trim().toLowerCase())
    .filter(Boolean)
  const members = names.flatMap((entry) =>
    entry === everyone ? crew.roster.members : crew.roster.named(entry),
  )
  return {
    allowed: [...new Set(members.map(({ id }) => id))].filter((id) => id !== crew.self),
    asks: names.includes(everyone),
  }
}

/** Parses NAME=COMMAND entries. If two have the same name, the later one wins. */
function serversIn(entries: string[]): Definition['servers'] {
  const commands = new Map(entries.map((entry) => [entry.replace(/=.*/s, ''), entry.replace(/^.*?=\s*/, '')]))
  return [...commands].map(([server, command]) => ({ name: server, command }))
}

function subsystemsIn(entries: string[]): Definition['owns'] {
  const globsByName = new Map<string, string[]>()
  for (const entry of entries.filter(Boolean)) {
    const [label = '', ...rest] = entry.split('=')
    const subsystem = label.trim().toLowerCase()
    const glob = rest.join('=').trim()
    if (!namePattern.test(subsystem) || (rest.length > 0 && !glob)) {
      throw new CrewError(
        'usage',
        `"${entry}" is not SUBSYSTEM=GLOB, such as api=src/api/**. For the name, ${nameRule}.`,
      )
    }
    globsByName.set(subsystem, [...(globsByName.get(subsystem) ?? []), ...(glob ? [glob] : [])])
  }
  return [...globsByName].map(([subsystem, globs]) => ({ name: subsystem, globs }))
}

function copyIn(entry: string, cwd: string): Definition['copies'][number] {
  const equals = entry.lastIndexOf('=')
  const to = normalize(entry.slice(equals + 1))
  if (
    equals < 1 ||
    to === '.' ||
    isAbsolute(to) ||
    to.split('/').some((part) => /^(?:\.\.|\.git|)$/i.test(part))
  ) {
    throw new CrewError('usage', `"${entry}" is not HOSTFILE=PATH, where PATH is a file inside the worktree.`)
  }
  const from = resolve(cwd, entry.slice(0, equals).replace(/^~(?=\/)/, homedir()))
  if (statSync(from, { throwIfNoEntry: false })?.isFile()) return { from, to }
  throw new CrewError('missing-copy', `There is no file ${from} to copy.`)
}
