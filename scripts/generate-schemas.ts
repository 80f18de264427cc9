// Writes the JSON Schemas of the files that users write. Run it with `npx tsx scripts/generate-schemas.ts`.
import { writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { z } from 'zod'
import { planShape } from '../src/crew/workflow/plan-file.ts'
import { rulesShape } from '../src/crew/workflow/rules.ts'

type Schema = z.core.JSONSchema.JSONSchema

/** Adds the short forms that the reader takes: one item for a list, a name for its item, and a map from names. */
function widened(schema: Schema): Schema {
  const { items, properties } = schema as Schema & { items?: Schema }
  if (properties) {
    const fields = Object.entries(properties).map(([key, field]) => [key, widened(field as Schema)])
    return { ...schema, properties: Object.fromEntries(fields) }
  }
  if (!items) return schema
  const item = widened(items)
  const { name, ...rest } = item.properties ?? {}
  if (!name) return { description: schema.description, anyOf: [schema, item] }
  const others = item.required?.filter((field) => field !== 'name') ?? []
  const byName = {
    type: 'object',
    additionalProperties: { ...item, properties: rest, required: others },
  } as const
  return {
    anyOf: [{ ...schema, items: others.length > 0 ? item : { anyOf: [item, name as Schema] } }, byName],
  }
}

export const schemas = Object.entries({ rules: rulesShape, plan: planShape }).map(([name, shape]) => {
  const schema = widened(z.toJSONSchema(shape, { io: 'input', target: 'draft-7' }))
  return {
    file: fileURLToPath(new URL(`../schemas/${name}.schema.json`, import.meta.url)),
    text: `${JSON.stringify({ ...schema, properties: { $schema: { type: 'string' }, ...schema.properties } }, null, 2)}\n`,
  }
})

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const { file, text } of schemas) writeFileSync(file, text)
