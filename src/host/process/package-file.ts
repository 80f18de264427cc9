import { fileURLToPath } from 'node:url'

/** A file of this package. src/ and dist/ have the same shape, so the answer is the same from either. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../../${path}`, import.meta.url))
}
