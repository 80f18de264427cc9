import { z } from 'zod'
import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { namePattern, nameRule } from '../../crew/kernel/names.ts'

export const name = z.string().trim().toLowerCase().regex(namePattern, nameRule)

export const id = z.string().trim().min(1, 'give an id, or the start of one')

const tooLarge = {
  params: { code: 'too-large' },
  error: `is over ${limits.textBytes} bytes; send it as a report instead`,
}

/** Free text, kept exactly as it is given. */
export const anyText = z.string().refine((value) => Buffer.byteLength(value) <= limits.textBytes, tooLarge)
export const text = anyText.refine((value) => /\S/.test(value), 'is empty')

export const oneLine = (length: number) =>
  z
    .string()
    .trim()
    .min(1, 'is empty')
    .max(length, `is over ${length} characters`)
    .regex(/^\P{Cc}*$/u, 'must be one line')

export const durationMs = z.int().min(1).max(limits.longestWaitMs, 'is over 24 days')
export const limit = z.int().min(1).optional()

/** Makes a write safe to retry: the same key gets the first attempt's record back. */
export const key = z.string().min(1).max(256).optional()

/**
 * `cwd` overrides the folder that the caller connected from, and `project` overrides that folder's project.
 */
export const place = { cwd: z.string().optional(), project: z.string().min(1).optional() }
export const listing = { ...place, allProjects: z.boolean().default(false), limit }

export function parseInput<Shape extends z.ZodType>(shape: Shape, input: unknown): z.output<Shape> {
  const parsed = shape.safeParse(input)
  if (parsed.success) return parsed.data
  const { issues } = parsed.error
  const code = issues.some((issue) => issue.code === 'custom' && issue.params?.code === 'too-large')
    ? 'too-large'
    : 'usage'
  const problems = issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  )
  throw new CrewError(code, `${problems.join('; ')}.`)
}

/** One of these words, in any letter case. */
export const oneOf = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.preprocess(
    (typed: Words[number]) => (typeof typed === 'string' ? typed.trim().toLowerCase() : typed),
    z.enum(words),
  )

export const channelName = z
  .string()
  .trim()
  .transform((typed) => typed.replace(/^#/, ''))
  .pipe(name)

export const personaAddress = z.string().trim().toLowerCase().min(1)
