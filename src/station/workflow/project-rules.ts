import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'
import { type Rules, ruleFiles, rulesShape } from '../../crew/workflow/rules.ts'
import { type Checkout, topFiles } from '../../host/code/index.ts'

/** Reads a project's rules from a commit, never from the working tree. */
export async function rulesAt(checkout: Checkout, commit: string): Promise<Rules> {
  const [file, other] = await topFiles(checkout, commit, ruleFiles, limits.workflowFileBytes)
  if (!file) return rulesShape.parse({})
  if (other)
    throw new CrewError('bad-file', `There are rules in both ${file.name} and ${other.name}. Keep one.`)
  if (file.content.includes(0))
    throw new CrewError('bad-file', `${file.name} is not UTF-8 text. Save it as UTF-8.`)
  // Loaded only now, so that a station starts without a YAML parser.
  const { YamlFile } = await import('../../crew/workflow/yaml-file.ts')
  return new YamlFile(file.name, file.content.toString(), rulesShape).value
}
