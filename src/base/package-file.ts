import { fileURLToPath } from 'node:url'

/** A file of this package. This module and the bundles lie equally deep, so the answer is the same from each. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url))
}
