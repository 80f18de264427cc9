import { CrewError } from '../../base/errors.ts'
import { limits } from '../../base/limits.ts'

const mebibytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MiB`

export function refuseOversize(bytes: number, largest?: string): void {
  if (bytes <= limits.codeBytes) return
  const culprit = largest === undefined ? '' : ` The largest file is ${largest}.`
  throw new CrewError(
    'code-too-large',
    `The code is ${mebibytes(bytes)}, and at most ${mebibytes(limits.codeBytes)} can travel.${culprit} ` +
      'Keep large files untracked and in .gitignore, or summon with --no-code.',
  )
}
