import { z } from 'zod'
import { limits } from '../../base/limits.ts'
import { globList } from '../claims/paths.ts'
import { namePattern, nameRule } from '../kernel/names.ts'

export const ruleFiles = ['crewmesh.yaml', 'crewmesh.yml', 'crewmesh.json']

export const askableGates = ['triage', 'research', 'design', 'implement', 'review'] as const
export const trustLevels = ['interactive', 'autonomous'] as const

export const writtenName = z.string().regex(namePattern, nameRule)
const trust = z.enum(trustLevels)

const check = z.strictObject({
  name: writtenName,
  persona: writtenName
    .optional()
    .describe('The command persona that runs it. Default: the one with its name.'),
  optional: z.boolean().default(false).describe('Skipped if no host offers it. If it runs, it must pass.'),
  files: globList.default([]).describe('Files that define it. A change to them needs a person.'),
})

export const rulesShape = z
  .strictObject({
    checks: z
      .array(check)
      .default([])
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two have one name'),
    trust: trust.default('autonomous').describe('Whether a person is asked at every gate, or only to ship.'),
    gates: z
      .strictObject(Object.fromEntries(askableGates.map((gate) => [gate, trust.optional()])))
      .default({})
      .describe('The trust for single gates.'),
    rounds: z
      .int()
      .min(1)
      .max(20)
      .default(limits.rounds)
      .describe('Tries at a change before a person is asked.'),
  })
  .meta({ title: 'crewmesh project rules' })

export type Rules = z.output<typeof rulesShape>

/** Files that commonly decide what a check does, in any folder of the project. */
const usualDefinitions =
  `package.json .npmrc .yarnrc* *.config.* .*rc .*rc.* .*ignore biome.json* tsconfig*.json Makefile GNUmakefile
  makefile justfile Taskfile.y*ml CMakeLists.txt Cargo.toml .cargo build.rs go.mod .golangci.* pyproject.toml setup.cfg setup.py tox.ini
  pytest.ini conftest.py noxfile.py Rakefile pom.xml *.gradle *.gradle.kts .gitattributes`.split(/\s+/)

/**
 * Globs of the files that only a person can accept a change to. The rules files are included even if none
 * exists, so that an agent cannot add one unnoticed.
 */
export const guardedBy = ({ checks }: Rules): string[] => [
  ...ruleFiles,
  ...checks.flatMap(({ files }) => files),
  ...(checks.length > 0 ? usualDefinitions.map((name) => `**/${name}`) : []),
]

export const checksOf = ({ checks }: Rules) =>
  checks.map(({ name, persona = name, optional }) => ({ name, persona, optional }))
